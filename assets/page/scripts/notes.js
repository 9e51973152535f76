// The recorder's marks and the user's notes, as numbered flags on an axis of steps.

import { commas, run } from "run";

const MOST_ROWS = 3;

/** `place` is a position in `run.notes`, and `share` is how far across `element` its step lies. */
export function addFlag(element, place, share) {
  const { step, text } = run.notes[place];
  const pole = Object.assign(document.createElement("i"), { className: "pole" });
  const title = `step ${commas(step)}: ${text}`;
  pole.append(Object.assign(document.createElement("i"), { className: "flag", textContent: place + 1, title }));
  pole.style.left = `${100 * share}%`;
  // A flag that would cover its neighbour's goes lower down the pole.
  const near = [...element.querySelectorAll(".pole")].filter(({ style }) => 100 * share - parseFloat(style.left) < 6);
  pole.firstChild.style.marginTop = `${16 * (near.length % MOST_ROWS)}px`;
  element.append(pole);
}
