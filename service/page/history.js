// The settings tab: every value that each key has had.

import { button, el, fill, pill, show, when } from "assent/dom.js";

/** @typedef {import("assent/story.js").Given} Given */

const MOST_SHOWN = 60;
const MOST_VALUES = 50;

export class History {
  /** @type {Given[]} */ #values = [];
  #filter = Object.assign(el("input", ""), { type: "search", placeholder: "Filter by program or key", ariaLabel: "Filter" });
  #keys = el("div", "stack");
  view = el("div", "stack narrow", this.#filter, this.#keys);

  /** @param {(given: Given) => unknown} [reverse] Undoes the event that gave a value. A report has none. */
  constructor(reverse) {
    this.reverse = reverse;
    this.#filter.oninput = () => this.show(this.#values);
  }

  /** @param {Given[]} values Oldest first. */
  show(values) {
    this.#values = values;
    const words = this.#filter.value.toLowerCase().split(" ");
    const keys = [...Map.groupBy(values.toReversed(), ({ target, key }) => `${target} ${key}`)];
    const fitting = keys.filter(([name]) => words.every((word) => name.toLowerCase().includes(word)));
    fill(
      this.#keys,
      ...fitting.slice(0, MOST_SHOWN).map(([, given]) => this.#key(given)),
      fitting.length === 0 && el("p", "panel empty", keys.length > 0 ? "No key fits." : "No setting has been seen yet."),
      fitting.length > MOST_SHOWN && el("p", "quiet", `The filter finds ${fitting.length - MOST_SHOWN} more.`),
    );
  }

  /** @param {Given[]} given Newest first. */
  #key(given) {
    const rows = given.slice(0, MOST_VALUES).map((one, index) => {
      const can = index === 0 && one.kind !== "baseline_seen" && this.reverse;
      const others = can ? this.#values.filter(({ seq, key }) => seq === one.seq && key !== one.key).map(({ key }) => key) : [];
      const verb = one.kind === "settings_undone" ? "Redo" : "Undo";
      return el(
        "tr",
        index > 0 ? "quiet" : "",
        el("td", "", el("code", "", show(one.value)), " ", one.held && pill("warn", "held")),
        el("td", "", `#${one.seq} ${one.how}`, el("p", "quiet", one.actor), others.length > 0 && el("p", "quiet", `with ${others.join(", ")}`)),
        el("td", "quiet", when(one.at)),
        el("td", "", can && button("small", others.length > 0 ? `${verb} all ${others.length + 1}` : verb, () => can(one))),
      );
    });
    const older = given.length > MOST_VALUES && el("p", "quiet", "`assent blame` lists the older values.");
    return el("section", "panel stack close", el("div", "line", el("code", "key", given[0].key), pill("quiet", given[0].target)), el("table", "", ...rows), older);
  }
}
