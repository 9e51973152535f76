// Pictures with a cell for every pair, a across and b down: the right/wrong table and the plaids.

import { inflate } from "frames";
import { onPoint } from "pointer";
import { run } from "run";
import { change, state, watch } from "state";
import { themed } from "theme";

const p = run.modulus;
const counting = Array.from({ length: p }, (_, number) => number);
const written = (a, b) => `${a} ${run.words.sign} ${b}`;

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
  watch(["frame", "dark", "natural"], paint, element);
  watch(["sum", "natural"], ({ sum }) => {
    const along = (number) => `${(100 * (order().indexOf(number) + 0.5)) / p}%`;
    Object.assign(marker.style, { left: along(run.sums[sum].a), top: along(run.sums[sum].b) });
  });
  onPoint(canvas, (...shares) => describe(...shares.map((share) => order()[Math.floor(share * p)])));
}

export async function showTable() {
  const answers = new Uint16Array(await inflate(run.answers));
  const kinds = ["training, right", "test, right", "the model is wrong"];
  showMap(document.getElementById("table"), {
    palettes: asPixels(run.palettes.cells),
    levels: (frame) => frame.cells,
    order: () => counting,
    describe: (a, b) =>
      `${written(a, b)} ${run.words.equals} ${answers[a * p + b]}: ${kinds[state.frame.cells[a * p + b]]}`,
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
