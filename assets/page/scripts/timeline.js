// The bar that stays in view: drag it, play it, or step it from the keyboard.

import { frameAt } from "frames";
import { addFlag } from "notes";
import { onDrag } from "pointer";
import { commas, nearest, run } from "run";
import { change, seek, state, watch } from "state";
import { either } from "theme";

const PLAY_MS = 12000;
const LONGEST_HOLD_MS = 700;
const track = document.getElementById("track");
const button = document.getElementById("play");
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const end = run.steps.length - 1;
const [first, last] = [run.steps[0], run.steps[end]];
let timer;

const shareOf = (step) => (step - first) / (last - first);
const goTo = (place) => change({ place: Math.min(Math.max(place, 0), end), playing: false });

function togglePlay() {
  change({ playing: !state.playing, place: !state.playing && state.place === end ? 0 : state.place });
}

// Checkpoints are held more closely where more happens, so an even pace gives each phase its share.
// Where the reader has asked for less motion, it is a slide show instead.
function play({ playing }) {
  clearInterval(timer);
  button.classList.toggle("playing", playing);
  button.setAttribute("aria-label", playing ? "Pause" : "Play");
  if (!playing) return;
  const stride = calm.matches ? Math.ceil(end / 16) : 1;
  const hold = calm.matches ? 1000 : Math.min(PLAY_MS / end, LONGEST_HOLD_MS);
  timer = setInterval(() => {
    if (!state.playing) return;
    const place = Math.min(state.place + stride, end);
    change({ place, playing: place < end });
    frameAt(run.steps[Math.min(place + stride, end)]);
  }, hold);
}

function onKey(event) {
  const onTrack = event.target === track;
  // The space bar presses a button. Left and right always step, so up and down move between radio buttons.
  const presses = event.key === " " && event.target.closest?.("button, summary");
  if (event.altKey || event.ctrlKey || event.metaKey || presses) return;
  const stride = event.shiftKey ? 10 : 1;
  const back = () => goTo(state.place - stride);
  const forward = () => goTo(state.place + stride);
  const ends = run.phases.map((phase) => nearest(run.steps, phase.end));
  const anywhere = { ArrowLeft: back, ArrowRight: forward, " ": togglePlay };
  const whenFocused = {
    ArrowDown: back,
    ArrowUp: forward,
    Home: () => goTo(0),
    End: () => goTo(end),
    PageDown: () => goTo(ends.findLast((place) => place < state.place) ?? 0),
    PageUp: () => goTo(ends.find((place) => place > state.place) ?? end),
  };
  const action = anywhere[event.key] ?? (onTrack && whenFocused[event.key]);
  if (!action) return;
  event.preventDefault();
  action();
}

function show({ frame }) {
  const phase = run.phases.find(({ end }) => frame.step <= end) ?? run.phases.at(-1);
  const name = document.getElementById("phase");
  name.textContent = phase.name;
  name.style.color = either(phase.colour);
  document.getElementById("step").textContent = commas(frame.step);
  document.querySelectorAll(".score b").forEach((share, i) => (share.textContent = frame.accuracy[i]));
  document.getElementById("previous").ariaDisabled = frame.step === first;
  document.getElementById("next").ariaDisabled = frame.step === last;
  track.querySelector(".thumb").style.left = `${100 * shareOf(frame.step)}%`;
  track.setAttribute("aria-valuenow", frame.step);
  track.setAttribute("aria-valuetext", `step ${commas(frame.step)}, ${phase.name}`);
}

/** A short phase's name may overhang it, but gives way to its neighbours' and to the edge of the page. */
function fitNames() {
  const placed = [];
  const names = [...track.querySelectorAll(".phases span")];
  for (const name of names.sort((x, y) => y.parentNode.offsetWidth - x.parentNode.offsetWidth)) {
    name.style.translate = "";
    const edges = track.getBoundingClientRect();
    const { left, right } = name.getBoundingClientRect();
    const shift = Math.max(edges.left - left, 0) + Math.min(edges.right - right, 0);
    name.style.translate = `${shift}px`;
    const box = name.getBoundingClientRect();
    const crowded = placed.some((other) => box.left < other.right + 4 && other.left < box.right + 4);
    name.classList.toggle("crowded", crowded);
    if (!crowded) placed.push(box);
  }
}

function sketchAccuracy() {
  const { steps, lines } = run.charts.find(({ name }) => name === "accuracies") ?? { lines: [] };
  const picture = track.querySelector("svg");
  for (const { heights, colour } of lines) {
    const shown = steps.map((step, i) => [shareOf(step), heights[i]]).filter(([x, y]) => x >= 0 && y !== null);
    const curve = picture.appendChild(document.createElementNS(picture.namespaceURI, "polyline"));
    curve.setAttribute("points", shown.map(([x, y]) => `${x},${1 - y}`).join(" "));
    curve.style.stroke = either(colour);
  }
}

export function showTimeline() {
  sketchAccuracy();
  run.notes.forEach(({ step, measure }, place) => {
    if (!measure && step >= first && step <= last) addFlag(track, place, shareOf(step));
  });
  document.getElementById("previous").addEventListener("click", () => goTo(state.place - 1));
  document.getElementById("next").addEventListener("click", () => goTo(state.place + 1));
  onDrag(track, (x) => seek(first + x * (last - first)));
  button.addEventListener("click", togglePlay);
  addEventListener("keydown", onKey);
  watch(["frame"], show);
  watch(["playing"], play);
  watch(["layout"], fitNames);
  // On a phone, the answer sticks just under the bar.
  watch(["layout"], () => document.body.style.setProperty("--bar", `${track.closest(".bar").offsetHeight}px`));
}
