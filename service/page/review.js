// The review tab: the cards, plans, asks and held edits that wait for the person.

import { call } from "assent/api.js";
import { attempt, confirmAlone, difference, isAloneOnCard, LOOSENS, rowBody, tellOutcome } from "assent/consent.js";
import { button, el, fill, pill, short, untrusted } from "assent/dom.js";
import { tell } from "assent/frame.js";

/**
 * @typedef {import("assent/consent.js").Row} Row
 * @typedef {{ proposal: string, target: string, session: string, reason: string, rows: Row[], deadline: string, folder: string | null }} Card
 * @typedef {{ plan: string, session: string, text: string, label: string }} Plan
 * @typedef {{ seq: number, session: string, role: string | null, action: string, cwd: string | null, parts: string[], show_parts: boolean, reason: string }} Ask
 * @typedef {{ target: string, file: string, key: string, in_force: unknown, in_file: unknown, event: number }} Held
 * @typedef {{ proposals: Card[], plans: Plan[], asks: Ask[], held: Held[], warnings: string[] }} Waiting
 */

/** An item that has just moved under the pointer takes no answer for this long. */
const SETTLE_MS = 800;

/** @param {string} title @param {string} about @param {import("assent/dom.js").Child[]} body @param {HTMLElement[]} buttons */
function item(title, about, body, buttons) {
  const head = el("div", "line", el("h2", "", title), el("span", "quiet", about));
  return Object.assign(el("article", "panel stack", head, ...body, el("div", "line", ...buttons)), { ariaLabel: title });
}

/** @param {string} classes @param {string} text @param {() => Promise<unknown>} action */
function act(classes, text, action) {
  const control = button(classes, text, async () => {
    if (control.ariaBusy === "true" || control.closest("article[aria-disabled]")) return;
    control.ariaBusy = "true";
    await attempt(action);
    control.ariaBusy = "false";
  });
  return control;
}

/** @param {Card} card @param {Row[]} rows */
async function decide({ proposal }, rows) {
  const confirm = [];
  for (const row of rows.filter(isAloneOnCard)) {
    const answer = await confirmAlone(LOOSENS, rowBody(row), "Reject this row");
    if (answer === null) return;
    if (answer) confirm.push(row.key);
  }
  const accept = rows.filter((row) => !isAloneOnCard(row)).map((row) => row.key);
  tellOutcome(await call("proposal.decide", { proposal, accept, confirm }));
}

/** @param {Card} card */
function cardItem(card) {
  const ticks = card.rows.map(({ key }) => Object.assign(el("input", ""), { type: "checkbox", ariaLabel: `Accept ${key}` }));
  const rows = el("ul", "", ...card.rows.map((row, index) => el("li", "row", ticks[index], rowBody(row))));
  const ticked = act("", "Apply ticked rows", () => decide(card, card.rows.filter((_, index) => ticks[index].checked)));
  ticked.disabled = true;
  rows.onchange = () => (ticked.disabled = !ticks.some((tick) => tick.checked));
  const expires = new Date(card.deadline).toLocaleTimeString([], { timeStyle: "short" });
  return item(
    `Card ${card.proposal}`,
    `${card.target} · session ${short(card.session)} · open until ${expires}${card.folder ? ` · files in ${card.folder}` : ""}`,
    [card.reason.trim() && untrusted("The model's reason", card.reason), rows],
    [
      act("primary", "Apply all", () => decide(card, card.rows)),
      ticked,
      act("", "Reject all", () => decide(card, [])),
      ...(card.rows.some(isAloneOnCard) ? [el("span", "quiet", "Each elevating row is confirmed by itself.")] : []),
    ],
  );
}

/** @param {Plan} plan */
function planItem({ plan, session, text, label }) {
  const answer = (/** @type {boolean} */ approve) => async () => {
    const state = await call("plan.decide", { plan, approve });
    tell(`Session ${short(session)} is in`, pill(state.label));
  };
  const result = el("p", "", "Approving it moves the session to ", pill(label));
  return item("A plan", `session ${short(session)}`, [untrusted("The model's plan", text), result], [act("primary", "Approve", answer(true)), act("", "Reject", answer(false))]);
}

/** @param {Ask} ask */
function askItem({ seq, session, role, action, cwd, parts, show_parts, reason }) {
  const answer = (/** @type {boolean} */ approve, remember = false) => async () => {
    const answered = await call("action.answer", { seq, approve, remember });
    const revoke = () => call("action.revoke", { seq: answered.seq }).then(() => tell("It is no longer remembered."));
    tell(approve ? "Approved." : "Refused.", remember && act("small", "Forget it", revoke));
  };
  const cut = show_parts && [el("p", "warn", "Some of this command is cut or masked. Its parts include:"), el("pre", "sunk", parts.join("\n"))];
  return item(
    role ? `A sub-agent (${role}) asks` : "The agent asks",
    `session ${short(session)} · event ${seq}${cwd ? ` · in ${cwd}` : ""}`,
    [el("pre", "sunk", action), ...(cut || []), el("p", "quiet", reason)],
    [act("primary", "Allow once", answer(true)), act("", "Allow in this session", answer(true, true)), act("", "Refuse", answer(false)), act("", "Block in this session", answer(false, true))],
  );
}

/** @param {Held} held */
function heldItem({ target, file, key, in_force, in_file, event }) {
  const change = () => el("div", "stack close", el("code", "key", key), difference(in_force, in_file));
  const answer = (/** @type {boolean} */ keep) => call("held.decide", { key, event, keep, target }).then(() => tell(keep ? "Confirmed." : `The stricter value is back in ${file}.`));
  const isProject = target.startsWith("project:");
  const why = isProject ? "The project's file asks for this change, which loosens. Until you confirm that you trust it, what it adds does not count, and what it drops still binds." : "This was changed outside Assent, and loosens. Sessions keep the old value until you confirm it.";
  return item(
    "A held edit",
    `${target} · ${file} · event ${event}`,
    [change(), el("p", "quiet", why)],
    [act("", "Confirm…", async () => (await confirmAlone(LOOSENS, change(), "Cancel")) && answer(true)), act("", "Write the old value back", () => answer(false))],
  );
}

export class Review {
  /** An item keeps its element, and so its ticks and focus, for as long as it waits. @type {Map<string, HTMLElement>} */
  #items = new Map();
  #settling = 0;
  #idle = el("p", "panel empty", "Nothing is waiting for you. Cards, plans and asks appear here as they come.");
  view = el("div", "stack narrow");
  badge = Object.assign(pill("warn", ""), { hidden: true });

  #settle() {
    clearTimeout(this.#settling);
    this.#items.forEach((element) => (element.ariaDisabled = "true"));
    this.#settling = setTimeout(() => this.#items.forEach((element) => (element.ariaDisabled = null)), SETTLE_MS);
  }

  /** @param {Waiting} waiting */
  show({ proposals, plans, asks, held, warnings }) {
    /** @template T @param {T[]} list @param {(one: T) => HTMLElement} build @returns {[string, () => HTMLElement][]} */
    const keyed = (list, build) => list.map((one) => [JSON.stringify(one), () => build(one)]);
    const questions = [...keyed(held, heldItem), ...keyed(asks, askItem), ...keyed(plans, planItem), ...keyed(proposals, cardItem)];
    const wanted = new Map([...keyed(warnings, (text) => el("p", "panel warn", text)), ...questions]);
    const gone = [...this.#items].filter(([key]) => !wanted.has(key));
    for (const [key, element] of gone) {
      this.#items.delete(key);
      element.remove();
    }
    for (const [key, build] of wanted) {
      if (!this.#items.has(key)) this.#items.set(key, this.view.appendChild(build()));
    }
    if (gone.length > 0) this.#settle();
    if (questions.length > 0) this.#idle.remove();
    else this.view.append(this.#idle);
    fill(this.badge, questions.length);
    this.badge.hidden = questions.length === 0;
    document.title = questions.length > 0 ? `(${questions.length}) Assent` : "Assent";
  }
}
