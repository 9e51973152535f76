// How much of the embedding and of the readout lies at each frequency.

import { hook, makeBars } from "plot";
import { onPoint } from "pointer";
import { run } from "run";
import { state, watch } from "state";
import { colour, font } from "theme";

const MOST_NAMED = 16;

/** Writes the key frequencies above their bars, as far as there is room. */
function nameKeys(plot) {
  const { ctx: pen, bbox } = plot;
  const gap = 3 * devicePixelRatio;
  Object.assign(pen, { font: font(13 * devicePixelRatio, 600), textAlign: "center", textBaseline: "bottom" });
  pen.fillStyle = colour("restricted");
  let taken = -Infinity;
  for (const k of run.keys.length <= MOST_NAMED ? run.keys : []) {
    const [centre, half] = [plot.valToPos(k, "x", true), pen.measureText(k).width / 2];
    const x = Math.max(centre, taken + gap + half);
    if (x - centre > 2 * half) continue;
    pen.fillText(k, x, bbox.top - gap);
    taken = x + half;
  }
}

export function showSpectra() {
  const fills = [() => `${colour("muted")}b0`, () => colour("restricted")];
  for (const [name, { peak, count }] of Object.entries(run.spectra)) {
    const frequencies = Array.from({ length: count }, (_, i) => i + 1);
    const bars = makeBars(document.getElementById(name), frequencies, fills, {
      x: { label: "frequency", labelFont: font(13), labelSize: 16 },
      y: { range: [0, peak || 1] },
      top: 24,
      hooks: { draw: [hook(nameKeys)] },
    });
    watch(["frame"], ({ frame }) => bars.draw(frame.spectra[name], run.keys), bars.plot.root);
    onPoint(bars.plot.over, (x) => {
      const place = bars.placeAt(x);
      return `frequency ${frequencies[place]}: norm ${state.frame.norms[name][place]}`;
    });
  }
}
