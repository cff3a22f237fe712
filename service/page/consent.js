// Rows as a person sees them, the confirmation that each loosening gets, and what came of a change.

import { call, Refusal } from "assent/api.js";
import { button, el, fill, pill, show } from "assent/dom.js";
import { tell } from "assent/frame.js";

/** @typedef {{ key: string, current: unknown, new: unknown, class: string, file: string, scope: string, effect: string, description: string, command?: string, outcome?: string }} Row */

/** The classes of row that are confirmed by themselves, as the server's rules have them. @type {{ aloneOnCard: string[], beforeWrite: string[] }} */
const confirmed = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {Row} row */
export const isAloneOnCard = (row) => confirmed.aloneOnCard.includes(row.class);

/** Of a list, the items that come and go: one more among fifty is easily missed. @param {unknown} before @param {unknown} after */
export function difference(before, after) {
  const lists = [before ?? [], after].every(Array.isArray) ? [before ?? [], after].map((list) => /** @type {unknown[]} */ (list).map(show)) : [[], []];
  const only = (/** @type {number} */ side) => lists[side].filter((item) => !lists[1 - side].includes(item));
  const lines = [...only(0).map((item) => el("pre", "bad", `− ${item}`)), ...only(1).map((item) => el("pre", "good", `+ ${item}`))];
  return lines.length > 0 ? el("div", "", ...lines) : el("pre", "", el("span", "quiet", `${show(before)} → `), show(after));
}

/** @param {string} command */
function copyable(command) {
  const text = el("code", "", command);
  const copy = button("small push", "Copy", async () => {
    // The clipboard is closed to a page that is neither local nor HTTPS.
    getSelection()?.selectAllChildren(text);
    await navigator.clipboard?.writeText(command).then(() => fill(copy, "Copied"), () => fill(copy, "Selected"));
  });
  return el("div", "line command sunk", text, copy);
}

/** @param {Row} row */
export function rowBody(row) {
  const effect = { now: "now", restart: "after a restart" }[row.effect] ?? "next session";
  const place = `${row.file ? `${row.file} (${row.scope})` : row.scope} · takes effect ${effect}`;
  return el(
    "div",
    "stack close",
    el("div", "line", el("code", "key", row.key), pill(row.class), el("span", "quiet push", place)),
    difference(row.current, row.new),
    el("p", "quiet", row.description, row.command && " A card never writes this; to make the change, run:"),
    row.command && copyable(row.command),
  );
}

/**
 * Asks about one thing by itself. The safe answer has the focus, and Escape gives no answer at all.
 * @param {string} question @param {HTMLElement} body @param {string} refuse @returns {Promise<boolean | null>}
 */
export function confirmAlone(question, body, refuse) {
  const dialog = Object.assign(el("dialog", "panel"), { ariaLabel: question });
  const [no, yes] = [button("push", refuse, () => dialog.close("no")), button("grave", "Confirm", () => dialog.close("yes"))];
  // The second half of a double click must not confirm a row that has only just appeared.
  yes.disabled = true;
  setTimeout(() => (yes.disabled = false), 500);
  fill(dialog, el("div", "stack", el("h2", "", question), body, el("div", "line", no, yes)));
  document.body.append(dialog);
  dialog.showModal();
  no.focus();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue ? dialog.returnValue === "yes" : null);
    };
  });
}

export const LOOSENS = "This loosens what the agent may do";

/** Shows a refusal, where it would otherwise be lost. @param {() => Promise<unknown>} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    const hint = error instanceof Refusal ? error.data.hint : "Is `assent serve` still running?";
    tell(el("span", "bad", error instanceof Error ? error.message : "It failed."), el("span", "quiet", hint));
  }
}

/** @param {{ seq: number, rows: Row[] }} written @param {boolean} undone */
export function tellOutcome({ seq, rows }, undone = false) {
  const outcomes = rows.map(({ key, outcome = "", command }) => {
    const colour = { applied: "good", rejected: "quiet", handed_off: "info" }[outcome] ?? "warn";
    const word = undone && outcome === "applied" ? "undone" : outcome.replace("_", " ");
    return el("div", "stack close", el("p", "", pill(colour, word), " ", el("code", "", key)), outcome === "handed_off" && command && copyable(command));
  });
  const wrote = rows.some((row) => row.outcome === "applied" && show(row.current) !== show(row.new));
  tell(el("div", "stack close scroll", ...outcomes), wrote && button("small", undone ? "Redo" : "Undo", () => reverse(seq, undone)));
}

/** Undoes an event, or redoes what an undo took back. @param {number} event @param {boolean} redo */
export function reverse(event, redo) {
  return attempt(async () => {
    const method = redo ? "settings.redo" : "settings.undo";
    const written = await call(method, { event }).catch(async (error) => {
      const shown = error instanceof Refusal && error.data.code === "needs_confirmation" && error.data.rows;
      if (!shown) throw error;
      const grave = shown.filter((row) => confirmed.beforeWrite.includes(row.class));
      for (const row of grave) {
        const question = row.class === "handoff" ? "This decides where data goes or what gets run" : LOOSENS;
        if (!(await confirmAlone(question, rowBody(row), "Cancel"))) return null;
      }
      return call(method, { event, shown, confirm: grave.map((row) => row.key) });
    });
    if (written) tellOutcome(written, !redo);
  });
}
