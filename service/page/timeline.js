// The timeline tab: a cursor that moves along the lanes, and the panels that follow it.

import { button, count, el, fill, pill } from "assent/dom.js";
import { Lanes, MARKS } from "assent/lanes.js";
import { eventAndWhy, standing } from "assent/moment.js";
import { Story } from "assent/story.js";

/** Only this many events are in the document, however long the session is. */
const LISTED = 15;

export class Timeline {
  story = new Story();
  cursor = 0;
  #lanes = new Lanes();
  #due = false;
  #size = el("span", "quiet");
  #list = el("ol", "events");
  #event = Object.assign(el("section", "panel stack scroll"), { ariaLabel: "Event" });
  #standing = Object.assign(el("section", "panel stack scroll"), { ariaLabel: "State" });

  /** @param {HTMLElement} heading What names the session. */
  constructor(heading) {
    const { canvas } = this.#lanes;
    Object.assign(canvas, { tabIndex: 0, role: "slider", ariaLabel: "Position", ariaValueMin: "1" });
    const zoom = [button("small push", "Zoom in", () => this.#zoom(0.5)), button("small", "Zoom out", () => this.#zoom(2))];
    const marks = Object.entries(MARKS).map(([mark, [sign, name]]) => el("span", "quiet", el("span", mark, sign), ` ${name}`));
    const keys = [["← →", "event"], ["[ ]", "mark"], ["+ −", "zoom"]].flatMap(([key, what]) => [el("kbd", "", key), ` ${what} `]);
    const legend = el("div", "line legend", ...["Plan", "Agent", "YOLO"].map((label) => pill(label)), ...marks, el("span", "push quiet", ...keys));
    const top = el("section", "panel", el("div", "line", heading, this.#size, ...zoom), canvas, legend);
    this.view = el("div", "stack", top, el("div", "columns", el("section", "panel", this.#list), this.#event, this.#standing));

    canvas.onpointerdown = (pointer) => {
      canvas.setPointerCapture(pointer.pointerId);
      this.go(this.#lanes.pick(this.story, pointer, 6));
    };
    canvas.onpointermove = (pointer) => pointer.buttons && this.go(this.#lanes.pick(this.story, pointer));
    canvas.onwheel = (wheel) => {
      wheel.preventDefault();
      this.#zoom(1.003 ** wheel.deltaY);
    };
    this.#list.onwheel = (wheel) => {
      wheel.preventDefault();
      this.go(this.cursor + Math.sign(wheel.deltaY));
    };
    addEventListener("keydown", (press) => this.#press(press));
    addEventListener("resize", () => this.redraw());
  }

  /** Shows a story, or more of the one that it has. A cursor at the end stays there. @param {Story} story @param {number} had How many events it had. */
  show(story, had = 0) {
    const [lanes, length] = [this.#lanes, story.events.length];
    this.story = story;
    if (had === 0 || lanes.span >= had) Object.assign(lanes, { from: 0, span: length });
    fill(this.#size, count(length, "event"), story.lanes.length > 1 && `, ${count(story.lanes.length - 1, "sub-agent")}`);
    this.go(had === 0 || this.cursor === had - 1 ? length - 1 : this.cursor);
  }

  /** @param {number} index */
  go(index) {
    const lanes = this.#lanes;
    this.cursor = Math.max(0, Math.min(this.story.events.length - 1, index));
    lanes.from = Math.min(this.cursor, Math.max(lanes.from, this.cursor + 1 - lanes.span));
    this.redraw();
  }

  /** Keeps the cursor where it is on the screen. @param {number} factor */
  #zoom(factor) {
    const [lanes, length] = [this.#lanes, this.story.events.length];
    const span = Math.min(length, Math.max(12, lanes.span * factor));
    lanes.from = Math.max(0, Math.min(length - span, this.cursor - ((this.cursor - lanes.from) * span) / lanes.span));
    lanes.span = span;
    this.go(this.cursor);
  }

  /** @param {number} direction */
  #toMark(direction) {
    let index = this.cursor + direction;
    while (this.story.events[index]?.mark === "") index += direction;
    this.go(index);
  }

  /** @param {KeyboardEvent} press */
  #press(press) {
    const page = Math.ceil(this.#lanes.span / 10);
    /** @type {Record<string, () => void>} */
    const moves = {
      ArrowLeft: () => this.go(this.cursor - 1),
      ArrowRight: () => this.go(this.cursor + 1),
      PageUp: () => this.go(this.cursor - page),
      PageDown: () => this.go(this.cursor + page),
      Home: () => this.go(0),
      End: () => this.go(Infinity),
      "[": () => this.#toMark(-1),
      "]": () => this.#toMark(1),
      "+": () => this.#zoom(0.5),
      "=": () => this.#zoom(0.5),
      "-": () => this.#zoom(2),
    };
    // Some keyboards need Ctrl and Alt together for a bracket.
    const elsewhere = press.metaKey || press.ctrlKey !== press.altKey || document.querySelector("dialog[open], select:focus");
    if (this.view.offsetParent && !elsewhere && Object.hasOwn(moves, press.key)) {
      press.preventDefault();
      moves[press.key]();
    }
  }

  /** Paints once for each frame, however often it is asked to. */
  redraw() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      if (this.view.offsetParent && this.story.events.length > 0) this.#paint();
    });
  }

  #paint() {
    const { story, cursor } = this;
    const [entry, first] = [story.events[cursor], Math.max(0, Math.min(cursor - (LISTED >> 1), story.events.length - LISTED))];
    this.#lanes.draw(story, cursor);
    const said = `Event ${entry.seq}, ${entry.kind}`;
    Object.assign(this.#lanes.canvas, { ariaValueMax: story.events.length, ariaValueNow: cursor + 1, ariaValueText: said });
    const items = story.events.slice(first, first + LISTED).map(({ seq, mark, kind, summary }, offset) => {
      const item = el("li", "", el("code", "quiet", seq), el("span", mark, MARKS[mark]?.[0]), el("span", "", kind), el("span", "quiet", summary));
      return Object.assign(item, { ariaCurrent: String(first + offset === cursor), onpointerdown: () => this.go(first + offset) });
    });
    fill(this.#list, ...items);
    fill(this.#event, ...eventAndWhy(story, entry, (index) => this.go(index)));
    fill(this.#standing, ...standing(story, entry));
  }
}
