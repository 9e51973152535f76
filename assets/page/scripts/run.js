// The run, as Python measured it. No script here works out a measure: they only place and paint.

export const read = (id) => JSON.parse(document.getElementById(id).textContent);

export const run = read("run");

export const commas = new Intl.NumberFormat("en").format;

/** The position in `values` of the one nearest to `target`. */
export function nearest(values, target) {
  let best = 0;
  values.forEach((value, i) => {
    if (Math.abs(value - target) < Math.abs(values[best] - target)) best = i;
  });
  return best;
}
