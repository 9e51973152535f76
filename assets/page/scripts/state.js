// What the reader has chosen. Views are drawn together, so that all of them show one checkpoint.

import { frameAt } from "frames";
import { nearest, run } from "run";

export const state = {
  /** A position in `run.steps`. */
  place: nearest(run.steps, run.opening),
  /** A position in `run.sums`. */
  sum: run.featured,
  playing: false,
  /** A position in `run.networks`: the one whose answers the table shows. */
  network: 0,
  natural: false,
  dark: false,
  /** The step under the pointer on a curve, and the number under it on a clock. */
  pointedStep: null,
  pointedNumber: null,
  /** Counts the changes of the page's width. */
  layout: 0,
  /** The unpacked checkpoint on show. It follows `place`. */
  frame: null,
};

const QUIET_MS = 150;
const views = [];
let drawing = false;
let stale = false;
let catchingUp;

/**
 * Calls `draw(state)` at the start, and whenever one of the named parts of the state has changed.
 * While `element` is out of sight, the call waits for a pause in the changes.
 */
export function watch(names, draw, element) {
  views.push({ names, draw, element, seen: null });
}

export function change(changes) {
  Object.assign(state, changes);
  stale = true;
  if (!drawing) keepDrawing();
}

/** Goes to the nearest checkpoint that the page holds. */
export const seek = (step) => change({ place: nearest(run.steps, step), playing: false });

const isDue = ({ names, seen }) => !seen || names.some((name, i) => state[name] !== seen[i]);

function outOfSight({ element }) {
  const box = element?.getBoundingClientRect();
  return box && (box.bottom < 0 || box.top > innerHeight);
}

function drawViews(except = []) {
  for (const view of views) {
    if (except.includes(view) || !isDue(view)) continue;
    view.seen = view.names.map((name) => state[name]);
    view.draw(state);
  }
  clearTimeout(catchingUp);
  const behind = views.some(isDue);
  if (behind) catchingUp = setTimeout(drawViews, QUIET_MS);
  document.body.dataset.settled = !behind;
}

// Changes that come faster than the screen can show them are merged.
async function keepDrawing() {
  drawing = true;
  try {
    while (stale) {
      stale = false;
      state.frame = await frameAt(run.steps[state.place]);
      drawViews(views.filter(outOfSight));
      await new Promise(requestAnimationFrame);
    }
  } finally {
    drawing = false;
  }
}
