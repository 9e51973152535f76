// Light or dark. The page follows the system until the reader chooses.

import { run } from "run";
import { change, state, watch } from "state";

export const font = (size, weight = 400) => `${weight} ${size}px "Source Sans 3", sans-serif`;

/** One of a pair that Python gives as light, then dark. */
export const themed = (pair) => pair[Number(state.dark)];

export const colour = (name) => themed(run.palettes.named[name]);

/** A pair as a CSS colour that follows the theme by itself. */
export const either = (pair) => `light-dark(${pair})`;

export function offerThemes() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  state.dark = system.matches;
  system.addEventListener("change", () => change({ dark: system.matches }));
  button.addEventListener("click", () => change({ dark: !state.dark }));
  watch(["dark"], ({ dark }) => {
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
    button.textContent = dark ? "Light theme" : "Dark theme";
  });
}
