// The run, as Python measured it. No script here works out a measure: they only place and paint.

export const read = (id) => JSON.parse(document.getElementById(id).textContent);

export const run = read("run");

export const commas = new Intl.NumberFormat("en").format;

/** A pair as the task writes it, in pieces. `piece` is given each number, and which of the two it is. */
export const writtenAs = (a, b, piece) =>
  run.words.pattern.split(/(\{[ab]\})/).map((part) => ({ "{a}": piece(a, "first"), "{b}": piece(b, "second") })[part] ?? part);

/** The position in `values` of the one nearest to `target`. */
export function nearest(values, target) {
  let best = 0;
  values.forEach((value, i) => {
    if (Math.abs(value - target) < Math.abs(values[best] - target)) best = i;
  });
  return best;
}
