// Building elements. Text only ever becomes a text node, with what could hide or reorder it spelled out.

/** @typedef {Node | string | number | false | null | undefined} Child */

// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** @param {string} text */
export function harmless(text) {
  return text.replace(UNPRINTABLE, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  const shown = children.filter((child) => child || child === 0);
  parent.replaceChildren(...shown.map((child) => (child instanceof Node ? child : harmless(String(child)))));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} classes @param {Child[]} children
 */
export function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  fill(element, ...children);
  return element;
}

/** @param {string} classes @param {Child} text @param {() => unknown} press */
export function button(classes, text, press) {
  return Object.assign(el("button", classes, text), { type: "button", onclick: press });
}

/** @param {string} word A class of change, a label or a colour, which is also the text unless that is given. */
export function pill(word, text = word) {
  return el("span", `pill ${word}`, text);
}

/** A model's own words, set apart. @param {string} what @param {string} text */
export function untrusted(what, text) {
  return el("div", "untrusted", el("h3", "", `${what} (untrusted)`), el("p", "", text));
}

/** @param {unknown} value A setting's. */
export function show(value) {
  return value === null ? "(unset)" : JSON.stringify(value);
}

/** @param {string} session */
export function short(session) {
  return session.slice(0, 8);
}

const CLOCK = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string | number} time */
export function when(time) {
  return CLOCK.format(new Date(time));
}

/** @param {number} number @param {string} one */
export function count(number, one) {
  return `${number.toLocaleString()} ${one}${number === 1 ? "" : "s"}`;
}
