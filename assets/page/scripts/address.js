// Keeps the step and the sum in the URL's fragment: #step=5000&sum=83,76

import { nearest, run } from "run";
import { change, watch } from "state";
import { askedCompact } from "tabs";

// Browsers refuse a page that rewrites its address on every frame.
const SETTLE_MS = 200;
let pending;

const nameOf = ({ a, b }) => `${a},${b}`;

function follow() {
  const asked = new URLSearchParams(location.hash.slice(1));
  // People copy a step as the page writes it: 8,000.
  const step = Number.parseFloat(asked.get("step")?.replace(/[,_\s]/g, ""));
  const sum = run.sums.map(nameOf).indexOf(asked.get("sum")?.replace(/\s/g, ""));
  clearTimeout(pending);
  change({
    place: nearest(run.steps, Number.isFinite(step) ? step : run.opening),
    sum: sum < 0 ? run.featured : sum,
    playing: false,
  });
}

export function keepAddress() {
  watch(["frame", "sum"], ({ frame, sum }) => {
    clearTimeout(pending);
    // A page inlined in a notebook's frame has no address of its own to change.
    if (["about:", "data:"].includes(location.protocol)) return;
    const parts = [
      askedCompact && "compact",
      run.steps.length > 1 && `step=${frame.step}`,
      run.sums.length > 0 && `sum=${nameOf(run.sums[sum])}`,
    ];
    const fragment = `#${parts.filter(Boolean).join("&")}`;
    pending = setTimeout(() => history.replaceState(null, "", fragment), SETTLE_MS);
  });
  addEventListener("hashchange", follow);
  follow();
}
