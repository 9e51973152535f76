// Pointing and dragging, by mouse or finger. Positions are shares of an element's width and height.

const SLACK_PIXELS = 10;
const tip = document.getElementById("tip");

function sharesOf(element, event) {
  const box = element.getBoundingClientRect();
  const inside = (share) => Math.min(Math.max(share, 0), 1 - 1e-9);
  return [inside((event.clientX - box.left) / box.width), inside((event.clientY - box.top) / box.height)];
}

/** A finger may be about to scroll the page. It counts only once it has moved well sideways, or has tapped. */
export function onDrag(element, move) {
  let start = null;
  let dragging = false;
  const report = (event) => move(...sharesOf(element, event));
  const travel = ({ clientX, clientY }) => [Math.abs(clientX - start.clientX), Math.abs(clientY - start.clientY)];

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    start = event;
    dragging = event.pointerType === "mouse";
    if (dragging) report(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerId !== start?.pointerId) return;
    const [across, down] = travel(event);
    if (!dragging && Math.max(across, down) > SLACK_PIXELS) {
      dragging = across > 2 * down;
      if (!dragging) start = null;
    }
    if (dragging) report(event);
  });
  element.addEventListener("pointerup", (event) => {
    if (event.pointerId === start?.pointerId) report(event);
    start = null;
  });
  element.addEventListener("pointercancel", () => (start = null));
}

let pointing = null;

/** Asks again what is under the pointer, since the picture may have changed beneath it. */
export function refreshTip() {
  if (!pointing) return;
  const { element, event, describe } = pointing;
  const text = describe(...sharesOf(element, event));
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(Math.min(event.clientX - tip.offsetWidth / 2, room), 4)}px`;
  tip.style.top = `${event.clientY - tip.offsetHeight - 14}px`;
}

function stopPointing() {
  pointing?.leave?.();
  pointing = null;
  tip.hidden = true;
}

/** `describe` returns the words to show beside the pointer, if any. */
export function onPoint(element, describe, leave) {
  const point = (event) => {
    if (pointing?.element !== element) stopPointing();
    pointing = { element, event, describe, leave };
    refreshTip();
  };
  element.addEventListener("pointermove", point);
  element.addEventListener("pointerdown", point);
  // A finger leaves as it lifts, which is when the words can first be read.
  element.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && stopPointing());
}

addEventListener("scroll", stopPointing, { passive: true });
addEventListener("pointerdown", stopPointing, { capture: true });
