// Pictures with a cell for every pair, a across and b down: the right/wrong table and the plaids.

import { inflate } from "frames";
import { onPoint } from "pointer";
import { run, writtenAs } from "run";
import { change, state, watch } from "state";
import { themed } from "theme";

const p = run.modulus;
const counting = Array.from({ length: p }, (_, number) => number);
const written = (a, b) => writtenAs(a, b, String).join("");

/** Each theme's colours, as whole pixels. */
const asPixels = (palettes) =>
  palettes.map((colours) => new Uint32Array(Uint8Array.from(colours.flatMap((rgb) => [...rgb, 255])).buffer));

function showMap(element, { palettes, levels, order, describe }) {
  const [canvas, marker] = element.children;
  canvas.width = canvas.height = p;
  const pen = canvas.getContext("2d");
  const image = pen.createImageData(p, p);
  const pixels = new Uint32Array(image.data.buffer);
  function paint({ frame }) {
    const [palette, values, numbers] = [themed(palettes), levels(frame), order()];
    for (let y = 0; y < p; y++) {
      for (let x = 0; x < p; x++) pixels[y * p + x] = palette[values[numbers[x] * p + numbers[y]]];
    }
    pen.putImageData(image, 0, 0);
  }
  watch(["frame", "dark", "natural", "network"], paint, element);
  watch(["sum", "natural"], ({ sum }) => {
    const along = (number) => `${(100 * (order().indexOf(number) + 0.5)) / p}%`;
    Object.assign(marker.style, { left: along(run.sums[sum].a), top: along(run.sums[sum].b) });
  });
  onPoint(canvas, (...shares) => describe(...shares.map((share) => order()[Math.floor(share * p)])));
}

export async function showTable() {
  const answers = new Int16Array(await inflate(run.answers));
  const kinds = ["training, right", run.hasSplit ? "test, right" : "right", "the model is wrong"];
  function describe(a, b) {
    const kind = kinds[state.frame.tables[state.network][a * p + b]];
    return kind ? `${written(a, b)} ${run.words.equals} ${answers[a * p + b]}: ${kind}` : "not in the table";
  }
  showMap(document.getElementById("table"), {
    palettes: asPixels(run.palettes.cells),
    levels: (frame) => frame.tables[state.network],
    order: () => counting,
    describe,
  });

  const choice = document.getElementById("network");
  if (!choice) return;
  choice.addEventListener("change", ({ target }) => change({ network: Number(target.value) }));
  watch(["frame"], ({ frame }) => {
    choice.querySelectorAll("b").forEach((share, i) => (share.textContent = frame.unaided[i]));
  });
}

export function showPlaids() {
  const palettes = asPixels(run.palettes.shades);
  document.querySelectorAll("#plaids .map").forEach((element, slot) => {
    const order = () => (state.natural ? run.naturalOrder : run.plaids[slot].order);
    showMap(element, { palettes, levels: (frame) => frame.plaids[slot], order, describe: written });
  });
  document.getElementById("order")?.addEventListener("change", ({ target }) => {
    change({ natural: target.value === "natural" });
  });
}
