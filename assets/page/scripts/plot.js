// uPlot in the page's style. Scales are fixed, and the pointer is handled by the page.

import { watch } from "state";
import { colour, font } from "theme";

const formats = {
  plain: new Intl.NumberFormat("en", { maximumSignificantDigits: 6 }),
  large: new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }),
  small: new Intl.NumberFormat("en", { notation: "scientific" }),
};

/** Short enough for the axis, whatever the size of a user's own measure. */
function tickText(value) {
  const size = Math.abs(value);
  if (size >= 1e5) return formats.large.format(value);
  return size > 0 && size < 1e-3 ? formats.small.format(value).toLowerCase() : formats.plain.format(value);
}

const axis = (options) => ({
  font: font(13),
  stroke: () => colour("muted"),
  grid: { show: false },
  ticks: { show: false },
  values: (_, marks) => marks.map((mark) => tickText(mark).replace("-", "−")),
  ...options,
});

/** A drawing hook. uPlot remembers the pen's settings between frames, so they must be left as they were. */
export const hook = (draw) => (plot) => {
  plot.ctx.save();
  draw(plot);
  plot.ctx.restore();
};

/** `x` and `y` each hold a `range`, and any of uPlot's options for an axis. */
export function makePlot(element, { x, y, series, data, hooks = {}, top = 10 }) {
  const line = { stroke: () => colour("grid"), width: 1 };
  const size = () => ({ width: element.clientWidth, height: element.clientHeight });
  const whole = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
  const options = {
    ...size(),
    padding: [top, 20, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, range: () => x.range }, y: { range: () => y.range } },
    axes: [
      axis({ size: 24, gap: 2, space: 56, incrs: whole, ticks: { ...line, size: 4 }, ...x }),
      axis({ size: 42, gap: 6, space: 34, grid: line, ...y }),
    ],
    series: [{}, ...series],
    hooks,
  };
  const plot = new uPlot(options, data, element);
  watch(["layout", "dark"], () => plot.setSize(size()));
  return plot;
}

/** A bar for each of `places`. Those that `draw` is told to mark get the second colour. */
export function makeBars(element, places, colours, { x, ...options }) {
  const paths = uPlot.paths.bars({ size: [0.72, 26, 1] });
  const plot = makePlot(element, {
    ...options,
    x: { range: [places[0] - 0.5, places.at(-1) + 0.5], ...x },
    series: colours.map((fill) => ({ paths, fill, width: 0, points: { show: false } })),
    data: [places, [], []],
  });
  return {
    plot,
    placeAt: (share) => Math.floor(share * places.length),
    draw(values, marked) {
      const only = (wanted) => places.map((place, i) => (marked.includes(place) === wanted ? values[i] : null));
      plot.setData([places, only(false), only(true)]);
    },
  };
}
