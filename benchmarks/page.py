"""Times the interactive page in headless Chromium, without a GPU: python benchmarks/page.py [RUN]"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from grokfilm.api.explore import explore
from grokfilm.api.stages import DEFAULT_RUN, analyse

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import chromium

LOADS = 5
NOTE_FIRST_DRAWING = """
window.drawn = new Promise((done) => new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now())));
}).observe(document, { subtree: true, attributeFilter: ["data-step"] }));
"""
# One checkpoint further on every frame, none of them unpacked before. Only those drawn are counted.
SCRUB = """async () => {
    const track = document.getElementById("track");
    const press = (key) => track.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const { steps } = JSON.parse(document.getElementById("run").textContent);
    let drawn = 0;
    new MutationObserver(() => drawn++).observe(document.body, { attributeFilter: ["data-step"] });
    const start = performance.now();
    for (const [i] of steps.entries()) {
        press(i ? "ArrowRight" : "Home");
        await new Promise(requestAnimationFrame);
    }
    return (1000 * drawn) / (performance.now() - start);
}"""


def visit(page: Page, url: str, section: int) -> tuple[float, float, float]:
    page.add_init_script(NOTE_FIRST_DRAWING)
    page.goto(url)
    drawn = page.evaluate("drawn")
    text = page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime")
    page.wait_for_selector("body[data-settled=true]")
    page.locator("section").nth(section % 4).evaluate("section => section.scrollIntoView()")
    rate = page.evaluate(SCRUB)
    page.close()
    return text, drawn, rate


def main() -> None:
    if not chromium.PROGRAM:
        sys.exit(chromium.MISSING)
    run = analyse(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_RUN)
    for cached in run.measures_folder.parent.glob("sums-*.npy"):
        cached.unlink()
    with TemporaryDirectory() as scratch, chromium.launched() as browser:
        start = time.perf_counter()
        path = explore(run.folder, out=scratch).path
        seconds, held = time.perf_counter() - start, path.read_bytes().count(b'json" id="step-')
        print(f"Made in {seconds:.1f} s: {path.stat().st_size / 1e6:.1f} MB, {held} checkpoints")
        pages = (browser.new_page(viewport={"width": 1280, "height": 800}) for _ in range(LOADS))
        text, drawn, rates = zip(
            *(visit(page, path.as_uri(), i) for i, page in enumerate(pages)), strict=True
        )
    print(
        f"First text: {statistics.median(text):.0f} ms; pictures in sight: {statistics.median(drawn):.0f} ms"
    )
    print(f"Scrubbing, at each section in turn: {min(rates):.0f} to {max(rates):.0f} checkpoints a second")


if __name__ == "__main__":
    main()
