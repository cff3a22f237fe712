// One position of a timeline: the event with its causes, and how the session and the config stood.

import { button, el, pill, short, show, untrusted, when } from "assent/dom.js";
import { lastBy } from "assent/story.js";

/** @typedef {import("assent/story.js").Story} Story */
/** @typedef {import("assent/story.js").Entry} Entry */

const MOST_KEYS = 200;

/** @param {Entry} entry */
function noteOf({ note, heading }) {
  if (!note) return null;
  return heading ? untrusted(heading, note) : el("p", "quiet", note);
}

/** @param {Story} story @param {import("assent/story.js").Cause[]} causes @param {(index: number) => void} go @returns {HTMLElement | false} */
function causeList(story, causes, go) {
  const items = causes.map(([relation, seq, deeper]) => {
    const index = story.indexOf(seq);
    const entry = story.events[index] ?? story.cited.get(seq);
    const name = index < 0 ? el("code", "", `#${seq}`) : button("link", `#${seq}`, () => go(index));
    const lead = el("p", "", name, ` ${entry.kind} `, el("span", "quiet", `by ${entry.actor}`));
    return el("li", "", el("p", "quiet", relation), lead, el("code", "", entry.summary), entry.kind === "proposal_made" && noteOf(entry), causeList(story, deeper, go));
  });
  return items.length > 0 && el("ul", "why", ...items);
}

/** @param {Story} story @param {Entry} entry @param {(index: number) => void} go */
export function eventAndWhy(story, entry, go) {
  return [
    el("div", "stack close", el("h2", "", `#${entry.seq} ${entry.kind}`), el("p", "quiet", `${entry.actor} · ${when(entry.at)}`)),
    entry.summary && el("pre", "sunk", entry.summary),
    noteOf(entry),
    el("h3", "", "Why"),
    causeList(story, entry.causes, go) || el("p", "quiet", "It rests on no earlier event."),
  ];
}

/** @param {Story} story @param {Entry} entry */
export function standing(story, entry) {
  const lane = story.lanes[entry.lane ?? 0];
  const { label, profile, turn, ended, tag } = lane.stands[lastBy(lane.stands, entry.seq)];
  const config = story.configAt(entry.seq);
  const keys = config.slice(0, MOST_KEYS).map(({ target, key, value, held, seq }) => {
    const pair = el("code", seq === entry.seq ? "key" : "", el("span", "quiet", `${target} `), `${key} = ${show(value)} `);
    return el("li", "", pair, held && pill("warn", "held"));
  });
  const about = [profile, `${lane.role ?? "session"} ${short(lane.session)}`, turn > 0 && `turn ${turn}`, ended && "ended"];
  return [
    el("div", "line", pill(label), el("span", "", about.filter(Boolean).join(" · "))),
    el("div", "stack close", el("h3", "", "Tag"), el("pre", "sunk", tag)),
    el("div", "stack close", el("h3", "", "Config, latest first"), el("ul", "", ...keys), config.length === 0 && el("p", "quiet", "No key is set.")),
    config.length > MOST_KEYS && el("p", "quiet", `And ${config.length - MOST_KEYS} more.`),
  ];
}
