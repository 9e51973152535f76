// The measures against training steps. One cursor runs through all of them, and the legends read it.

import { hook, makePlot } from "plot";
import { onDrag } from "pointer";
import { commas, nearest, run } from "run";
import { change, seek, state, watch } from "state";
import { either, themed } from "theme";

// Among so few points, a line alone would pass for a measurement of what lies between them.
const FEW_POINTS = 30;

function shadePhases(plot) {
  const { ctx: pen, bbox } = plot;
  for (const { start, end, colour } of run.phases.length > 1 ? run.phases : []) {
    const [left, right] = [start, end].map((step) => plot.valToPos(step, "x", true));
    pen.fillStyle = `${themed(colour)}17`;
    pen.fillRect(left, bbox.top, right - left, bbox.height);
  }
}

function drawLines(element, { steps, lines, range, ticks }, span) {
  const marks = ticks && { splits: () => ticks.map(([at]) => at), values: () => ticks.map(([, text]) => text) };
  return makePlot(element, {
    x: { range: span },
    y: { range, ...marks },
    data: [steps, ...lines.map((line) => line.heights)],
    series: lines.map(({ colour, dashed }) => ({
      stroke: () => themed(colour),
      width: lines.length > 4 ? 1.5 : 2,
      dash: dashed ? [5 * devicePixelRatio, 3 * devicePixelRatio] : [],
      spanGaps: true,
      pxAlign: 0,
      points: { show: steps.length <= FEW_POINTS, size: 5, fill: () => themed(colour) },
    })),
    hooks: { drawClear: [hook(shadePhases)] },
  });
}

function showChart(chart, figure) {
  const { steps, lines, range } = chart;
  const [first, last] = [Math.min(steps[0], run.steps[0]), Math.max(steps.at(-1), run.steps.at(-1))];
  const span = first < last ? [first, last] : [0, last || 1];
  const plot = drawLines(figure.querySelector(".plot"), chart, span);
  const overlay = (className) => plot.over.appendChild(Object.assign(document.createElement("i"), { className }));
  const [rule, pointedRule] = [overlay("rule"), overlay("rule pointed")];
  const spots = lines.map(() => overlay("spot"));
  const toggles = [...figure.querySelectorAll(".legend button")];
  const across = (step) => `${(100 * (step - span[0])) / (span[1] - span[0])}%`;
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
      spots[i].style.top = `${(100 * (range[1] - height)) / (range[1] - range[0])}%`;
    });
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
  for (const chart of run.charts) {
    const figure = document.getElementById(`chart-${chart.name}`);
    watch([], () => showChart(chart, figure), figure);
  }
}
