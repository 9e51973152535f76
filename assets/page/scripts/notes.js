// The recorder's marks and the user's notes, as numbered flags on an axis of steps.

import { commas, run } from "run";

/** `place` is a position in `run.notes`, and `share` is how far across `element` its step lies. */
export function addFlag(element, place, share) {
  const { step, text } = run.notes[place];
  const pole = Object.assign(document.createElement("i"), { className: "pole" });
  const title = `step ${commas(step)}: ${text}`;
  pole.append(Object.assign(document.createElement("i"), { className: "flag", textContent: place + 1, title }));
  pole.style.left = `${100 * share}%`;
  element.append(pole);
}
