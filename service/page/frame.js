// The header with its tabs, the theme, the state of the chain and the notice at the bottom.

import { button, count, el, fill, pill } from "assent/dom.js";

/** @typedef {{ name: string, view: HTMLElement, badge?: HTMLElement, opened?: () => void }} Tab */

export const chain = el("span", "line");
const notice = Object.assign(el("div", "panel line"), { id: "notice", role: "status" });

/** @param {import("assent/dom.js").Child[]} children With none, the notice goes. */
export function tell(...children) {
  fill(notice, ...children, children.length > 0 && button("small push", "Close", () => tell()));
}

/** @param {number} length @param {string | null} damage */
export function showChain(length, damage) {
  fill(chain, damage ? pill("bad", "Chain damaged") : pill("good", `Chain verifies for this session · ${count(length, "event")}`));
  if (damage) tell(el("span", "bad", damage));
}

/** A file that is opened from disk may have no storage. @param {(storage: Storage) => void} use */
function stored(use) {
  try {
    use(localStorage);
  } catch {
    // The theme then lasts for this visit.
  }
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = (root.theme = dark ? "light" : "dark");
  stored((storage) => storage.setItem("theme", theme));
  dispatchEvent(new Event("resize"));
}

/** Builds the page around its tabs. A digit opens the tab of that number. @param {Tab[]} tabs */
export function mount(tabs) {
  const open = (/** @type {number} */ chosen) => {
    tabs.forEach(({ view }, index) => {
      view.hidden = index !== chosen;
      buttons[index].ariaSelected = String(index === chosen);
    });
    tabs[chosen].opened?.();
  };
  const buttons = tabs.map(({ name, view, badge }, index) => {
    Object.assign(view, { role: "tabpanel", ariaLabel: name });
    return Object.assign(button("", el("span", "", name, badge), () => open(index)), { role: "tab", title: `Key ${index + 1}` });
  });
  const list = Object.assign(el("nav", "line", ...buttons), { role: "tablist" });
  const header = el("header", "line", el("h1", "", "Assent"), list, el("span", "push"), chain, button("small", "Theme", switchTheme));
  stored((storage) => Object.assign(document.documentElement.dataset, { theme: storage.getItem("theme") ?? "" }));
  document.body.append(header, el("main", "", ...tabs.map(({ view }) => view)), notice);
  addEventListener("keydown", (press) => {
    const busy = press.ctrlKey || press.metaKey || press.altKey || document.querySelector("dialog[open], input[type=search]:focus, select:focus");
    if (!busy && tabs[Number(press.key) - 1]) open(Number(press.key) - 1);
  });
  open(0);
}
