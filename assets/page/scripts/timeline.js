// The bar that stays in view: drag it, play it, or step it from the keyboard.

import { frameAt } from "frames";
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

const shareOf = (step) => (end ? (step - first) / (last - first) : 1);
const goTo = (place) => change({ place: Math.min(Math.max(place, 0), end), playing: false });

function togglePlay() {
  if (end) change({ playing: !state.playing, place: !state.playing && state.place === end ? 0 : state.place });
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
  // Elsewhere, arrows move between radio buttons and the space bar presses things.
  const taken = event.key === " " ? "button, summary" : "input";
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest?.(taken)) return;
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
  document.getElementById("train-accuracy").textContent = frame.accuracy[0];
  document.getElementById("test-accuracy").textContent = frame.accuracy[1];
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

export function showTimeline() {
  const { steps, lines } = run.charts.find(({ name }) => name === "accuracy");
  track.querySelectorAll("polyline").forEach((curve, i) => {
    curve.setAttribute("points", steps.map((step, j) => `${shareOf(step)},${1 - lines[i].heights[j]}`).join(" "));
  });
  onDrag(track, (x) => seek(first + x * (last - first)));
  button.addEventListener("click", togglePlay);
  addEventListener("keydown", onKey);
  watch(["frame"], show);
  watch(["playing"], play);
  watch(["layout"], fitNames);
}
