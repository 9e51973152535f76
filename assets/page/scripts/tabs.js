// The compact form shows one section at a time. Any page takes that form if its address ends in #compact.

const isCompact = document.documentElement.classList.contains("compact");
export const askedCompact = new URLSearchParams(location.hash.slice(1)).has("compact");

export function offerTabs() {
  if (!isCompact && !askedCompact) return;
  document.documentElement.classList.add("compact");
  const sections = [...document.querySelectorAll("section[data-tab]")];
  const tabs = sections.map(({ dataset }) =>
    Object.assign(document.createElement("button"), { type: "button", textContent: dataset.tab }),
  );
  function open(chosen) {
    sections.forEach((section, place) => {
      section.inert = place !== chosen;
      tabs[place].setAttribute("aria-pressed", place === chosen);
    });
  }
  tabs.forEach((tab, place) => tab.addEventListener("click", () => open(place)));
  if (tabs.length > 1) document.getElementById("tabs").append(...tabs);
  open(0);
}
