// Starts the page. The import map in page.html gives each script in this folder its file's name.

import { keepAddress } from "address";
import { showClocks } from "clocks";
import { showCurves } from "curves";
import { showPlaids, showTable } from "maps";
import { refreshTip } from "pointer";
import { run } from "run";
import { showSpectra } from "spectra";
import { change, state, watch } from "state";
import { showSums } from "sums";
import { offerTabs } from "tabs";
import { font, offerThemes } from "theme";
import { showTimeline } from "timeline";

const hasNetwork = run.sums.length > 0;

offerTabs();
// A canvas keeps whatever typeface it was drawn in.
await Promise.all([hasNetwork && showTable(), document.fonts.load(font(12)), document.fonts.load(font(12, 600))]);

offerThemes();
if (run.steps.length > 1) showTimeline();
if (hasNetwork) {
  showSums();
  showClocks();
  showSpectra();
  showPlaids();
}
showCurves();
watch(["frame"], refreshTip);
// For whatever drives the page from outside, and must know when a step has been drawn.
watch(["frame"], ({ frame }) => (document.body.dataset.step = frame.step));
keepAddress();

let width = document.body.clientWidth;
new ResizeObserver(() => {
  if (width !== document.body.clientWidth) change({ layout: state.layout + 1 });
  width = document.body.clientWidth;
}).observe(document.body);
