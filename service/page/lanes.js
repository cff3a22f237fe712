// The lanes, drawn on a canvas so that their cost does not grow with the page. One step to the right is one event.

import { el, short } from "assent/dom.js";
import { lastBy } from "assent/story.js";

/** @typedef {import("assent/story.js").Story} Story */

/** @type {Record<string, [sign: string, name: string]>} */
export const MARKS = {
  turn: ["│", "turn"],
  mode: ["■", "mode change"],
  denial: ["✕", "denial"],
  proposal: ["◆", "proposal"],
  apply: ["●", "apply"],
  undo: ["◀", "undo"],
  outside: ["▲", "outside edit"],
};
const [GUTTER, EDGE, ROW, AXIS, MOST_ROWS] = [150, 10, 34, 22, 10];

export class Lanes {
  canvas = el("canvas", "");
  /** The first event in view, and how many are. */
  from = 0;
  span = 1;
  /** The lane of each row. Null is for changes to settings from elsewhere. @type {(number | null)[]} */
  rows = [];
  /** Each class's colour is read from one of these, so that the style sheet alone has the theme. */
  swatches = new Map(["Plan", "Agent", "YOLO", "quiet", ...Object.keys(MARKS)].map((name) => [name, el("i", name)]));

  constructor() {
    this.canvas.append(...this.swatches.values());
  }

  get width() {
    return Math.max(1, this.canvas.clientWidth - GUTTER - EDGE);
  }

  /** @param {number} index */
  x(index) {
    return GUTTER + ((index - this.from) / this.span) * this.width;
  }

  /** The event under the pointer, or a mark of that row that is within reach. @param {Story} story @param {MouseEvent} pointer */
  pick({ events }, { offsetX, offsetY }, reach = 0) {
    const at = (/** @type {number} */ x) => Math.min(events.length - 1, Math.max(0, Math.floor(this.from + ((x - GUTTER) / this.width) * this.span)));
    const [under, lane] = [at(offsetX), this.rows[Math.floor(offsetY / ROW)]];
    let best = -1;
    for (let index = at(offsetX - reach); reach && index <= at(offsetX + reach); index++) {
      const nearer = best < 0 || Math.abs(index - under) < Math.abs(best - under);
      if (events[index].mark && events[index].lane === lane && nearer) best = index;
    }
    return best < 0 ? under : best;
  }

  /** The root and the settings always have a row. Of many children, those nearest the cursor do. @param {Story} story @param {number} cursor */
  chooseRows({ lanes, events }, cursor) {
    const { seq, lane: own } = events[cursor];
    const distance = (/** @type {number} */ index) => {
      const [first, last] = [lanes[index].stands[0], lanes[index].stands[lanes[index].stands.length - 1]];
      return index === 0 || index === own ? -1 : Math.max(0, first.seq - seq, last.ended ? seq - last.seq : 0);
    };
    const nearest = lanes.map((_, index) => index).sort((a, b) => distance(a) - distance(b)).slice(0, MOST_ROWS);
    this.rows = [...nearest.sort((a, b) => a - b), null];
  }

  /** @param {Story} story @param {number} cursor */
  draw(story, cursor) {
    const { canvas } = this;
    this.chooseRows(story, cursor);
    const [height, scale] = [this.rows.length * ROW + AXIS, devicePixelRatio];
    canvas.style.height = `${height}px`;
    Object.assign(canvas, { width: canvas.clientWidth * scale, height: height * scale });
    const pen = canvas.getContext("2d");
    if (!pen) return;
    const colours = new Map([...this.swatches].map(([name, swatch]) => [name, getComputedStyle(swatch).color]));
    const ink = (/** @type {string} */ name, alpha = 1) => Object.assign(pen, { fillStyle: colours.get(name), globalAlpha: alpha });
    pen.scale(scale, scale);
    Object.assign(pen, { font: `12px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle" });

    this.rows.forEach((index, row) => {
      const [lane, middle] = [index === null ? null : story.lanes[index], row * ROW + ROW / 2];
      const name = lane ? `${lane.role ?? "session"} ${short(lane.session)}` : "settings, elsewhere";
      ink(story.events[cursor].lane === index ? "turn" : "quiet").fillText(name, Math.min(lane?.depth ?? 0, 3) * 8, middle, GUTTER - 30);
      ink("quiet", 0.25).fillRect(GUTTER, middle, this.width, 1);
      lane?.stands.forEach((stand, at) => {
        const next = lane.stands[at + 1];
        const [start, end] = [lastBy(story.events, stand.seq), next ? lastBy(story.events, next.seq) : story.events.length];
        const [left, right] = [Math.round(Math.max(GUTTER, this.x(start))), Math.round(Math.min(GUTTER + this.width, this.x(end)))];
        if (!stand.ended && right > left) ink(stand.label, 0.24).fillRect(left, middle - 12, right - left, 24);
      });
    });
    this.drawMarks(story, ink);
    for (let tick = 0, last = -1; tick <= 4; tick++) {
      const index = Math.min(story.events.length - 1, Math.floor(this.from + (this.span * tick) / 4));
      pen.textAlign = tick === 0 ? "left" : tick === 4 ? "right" : "center";
      const time = this.width > 700 ? ` · ${new Date(story.events[index].at).toLocaleTimeString()}` : "";
      if (index !== last) ink("quiet").fillText(`#${story.events[index].seq}${time}`, this.x(index + 0.5), height - 8);
      last = index;
    }
    ink("turn").fillRect(this.x(cursor + 0.5) - 1, 0, 2, height - AXIS + 2);
  }

  /** Where events crowd, each kind of mark is drawn once in a few pixels. @param {Story} story @param {(name: string, alpha?: number) => CanvasRenderingContext2D} ink */
  drawMarks({ events }, ink) {
    const [left, step, end] = [this.x(0.5), this.width / this.span, Math.min(events.length, this.from + this.span)];
    const rows = new Map(this.rows.map((lane, row) => [lane, row]));
    /** @type {Record<string, number[][]>} */
    const places = Object.fromEntries(["", ...Object.keys(MARKS)].map((mark) => [mark, this.rows.map(() => [])]));
    for (let index = Math.floor(this.from); index < end; index++) {
      const [row, x] = [rows.get(events[index].lane), left + index * step];
      const taken = row === undefined ? null : places[events[index].mark][row];
      if (taken && x >= GUTTER && !(taken[taken.length - 1] > x - 5)) taken.push(x);
    }
    for (const [mark, byRow] of Object.entries(places)) {
      const pen = mark ? ink(mark, mark === "turn" ? 0.5 : 1) : ink("quiet", 0.55);
      pen.textAlign = "center";
      byRow.forEach((taken, row) => {
        for (const x of taken) {
          if (mark === "turn") pen.fillRect(Math.round(x) - 1, row * ROW + 5, 1, 24);
          else if (mark) pen.fillText(MARKS[mark][0], x, row * ROW + ROW / 2 + 1);
          else pen.fillRect(x - 1, row * ROW + ROW / 2 - 1, 2, 3);
        }
      });
    }
  }
}
