// The measures against training steps. One cursor runs through all of them, and the legends read it.

import { addFlag } from "notes";
import { hook, makePlot } from "plot";
import { onDrag } from "pointer";
import { commas, nearest, run } from "run";
import { change, seek, state, watch } from "state";
import { either, themed } from "theme";

// Among so few points, a line alone would pass for a measurement of what lies between them.
const FEW_POINTS = 30;
const DASHES = { dashed: [6, 3], dotted: [2, 3] };
const drawn = run.charts.filter(({ steps }) => steps.length > 1);
// Every chart has the same axis of steps.
const ends = [run.steps, ...drawn.map(({ steps }) => steps)].flatMap((steps) => [steps[0], steps.at(-1)]);
const span = [Math.min(...ends), Math.max(...ends)];
const shareOf = (step) => (step - span[0]) / (span[1] - span[0]);

function shadePhases(plot) {
  const { ctx: pen, bbox } = plot;
  for (const { start, end, colour } of run.phases.length > 1 ? run.phases : []) {
    const [left, right] = [start, end].map((step) => plot.valToPos(step, "x", true));
    pen.fillStyle = `${themed(colour)}17`;
    pen.fillRect(left, bbox.top, right - left, bbox.height);
  }
}

function drawLines(element, { steps, lines, range, ticks }) {
  const marks = ticks && { splits: () => ticks.map(([at]) => at), values: () => ticks.map(([, text]) => text) };
  return makePlot(element, {
    x: { range: span },
    y: { range, ...marks },
    data: [steps, ...lines.map((line) => line.heights)],
    series: lines.map(({ colour, stroke, heights }) => ({
      stroke: () => themed(colour),
      width: lines.length > 4 || stroke === "thin" ? 1.5 : 2,
      dash: (DASHES[stroke] ?? []).map((length) => length * devicePixelRatio),
      spanGaps: true,
      pxAlign: 0,
      points: { show: heights.filter((y) => y !== null).length <= FEW_POINTS, size: 5, fill: () => themed(colour) },
    })),
    hooks: { drawClear: [hook(shadePhases)] },
  });
}

function showChart(chart, figure) {
  const { steps, lines, range } = chart;
  const plot = drawLines(figure.querySelector(".plot"), chart);
  const overlay = (className) => plot.over.appendChild(Object.assign(document.createElement("i"), { className }));
  const [rule, pointedRule] = [overlay("rule"), overlay("rule pointed")];
  const spots = lines.map(() => overlay("spot"));
  const toggles = [...figure.querySelectorAll(".legend button")];
  const across = (step) => `${100 * shareOf(step)}%`;
  const down = (height) => `${(100 * (range[1] - height)) / (range[1] - range[0])}%`;
  const stepAt = (share) => span[0] + share * (span[1] - span[0]);

  function read({ frame, pointedStep }) {
    const point = nearest(steps, pointedStep ?? frame.step);
    rule.style.left = across(frame.step);
    pointedRule.style.left = across(steps[point]);
    pointedRule.hidden = pointedStep === null;
    figure.querySelector(".at").textContent = `step ${commas(steps[point])}`;
    lines.forEach(({ heights, texts }, i) => {
      const height = heights[point];
      toggles[i].lastElementChild.textContent = texts[point];
      spots[i].hidden = height === null || height < range[0] || !plot.series[i + 1].show;
      spots[i].style.left = across(steps[point]);
      spots[i].style.top = down(height);
    });
  }

  if (chart.level !== null && chart.level > range[0] && chart.level < range[1]) overlay("level").style.top = down(chart.level);
  for (const place of chart.notes) {
    const share = shareOf(run.notes[place].step);
    if (share >= 0 && share <= 1) addFlag(plot.over, place, share);
  }
  toggles.forEach((toggle, i) => {
    spots[i].style.background = either(lines[i].colour);
    toggle.addEventListener("click", () => {
      const show = !plot.series[i + 1].show;
      plot.setSeries(i + 1, { show });
      toggle.setAttribute("aria-pressed", show);
      read(state);
    });
  });
  onDrag(plot.over, (x) => {
    state.pointedStep = null;
    seek(stepAt(x));
  });
  plot.over.addEventListener("pointermove", ({ buttons, offsetX }) => {
    if (!buttons) change({ pointedStep: stepAt(offsetX / plot.over.clientWidth) });
  });
  plot.over.addEventListener("pointerleave", () => change({ pointedStep: null }));
  watch(["frame", "pointedStep"], read, figure);
}

export function showCurves() {
  for (const chart of drawn) {
    const figure = document.getElementById(`chart-${chart.name}`);
    watch([], () => showChart(chart, figure), figure);
  }
}
