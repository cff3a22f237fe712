// The page that `assent serve` gives: each tab is loaded while it is open, and again as events come.

import { call, listen, paced, reach, Refusal } from "assent/api.js";
import { attempt, reverse } from "assent/consent.js";
import { button, el, fill, pill, short } from "assent/dom.js";
import { chain, mount, showChain, tell } from "assent/frame.js";
import { History } from "assent/history.js";
import { Review } from "assent/review.js";
import { Story } from "assent/story.js";
import { Timeline } from "assent/timeline.js";

/** An answer adds to the causes of its ask, so the last few events are fetched again. */
const OVERLAP = 200;
const MOST_SESSIONS = 200;

const picker = Object.assign(el("select", ""), { ariaLabel: "Session" });
const [review, timeline] = [new Review(), new Timeline(picker)];
const settings = new History(({ seq, kind }) => reverse(seq, kind === "settings_undone"));
const noSession = el("p", "panel empty", "Loading…");
const timelineTab = el("div", "", noSession, Object.assign(timeline.view, { hidden: true }));
let sessionsChanged = true;

async function listSessions() {
  /** @type {{ session: string, parent: string | null, label: string, target: string, workspace: string, ended: boolean }[]} */
  const sessions = (await call("session.list")).sessions;
  const [chosen, roots] = [picker.value, sessions.filter(({ parent }) => !parent).reverse()];
  const options = roots.filter(({ session }, index) => index < MOST_SESSIONS || session === chosen).map(({ session, target, workspace }) => {
    return Object.assign(el("option", "", `${short(session)} · ${target} · ${workspace}`), { value: session, selected: session === chosen });
  });
  fill(picker, ...options);
  fill(noSession, "No session has started yet.");
}

const loadReview = paced(() => attempt(async () => review.show(await call("status.get"))));
const loadSettings = paced(() => attempt(async () => settings.view.hidden || settings.show((await call("settings.history")).values)));
const loadTimeline = paced(() =>
  attempt(async () => {
    if (timelineTab.hidden) return;
    if (sessionsChanged) {
      sessionsChanged = false;
      await listSessions();
    }
    if (!picker.value) return;
    const story = timeline.story.lanes[0]?.session === picker.value ? timeline.story : new Story();
    const [had, after] = [story.events.length, story.events.at(-OVERLAP)?.seq ?? 0];
    const stretch = await (await reach(`page/timeline?session=${picker.value}&after=${after}`)).json();
    [noSession.hidden, timeline.view.hidden] = [true, false];
    timeline.show(story.extend(stretch, after), had);
    showChain(stretch.length, stretch.damage);
  }),
);

let lastVerified = -Infinity;
/** A check reads the whole log, so while events stream in it is made only now and then. */
const verify = paced(async () => {
  await new Promise((resolve) => setTimeout(resolve, Math.max(0, lastVerified + 2000 - performance.now())));
  await call("log.verify").then(
    ({ length }) => showChain(length, null),
    (error) => error instanceof Refusal && error.data.code === "damaged_log" && showChain(0, error.message),
  );
  lastVerified = performance.now();
});

/** @param {{ kind: string, data: any }} event */
function heard({ kind = "", data }) {
  sessionsChanged ||= kind === "session_started" && !data.parent;
  if (!kind.startsWith("tool_") && (kind !== "action_checked" || data.verdict === "ask")) loadReview();
  if (/^(settings|outside|baseline)_/.test(kind)) loadSettings();
  loadTimeline();
  verify();
}

let signedOut = false;

function connected() {
  if (signedOut) tell();
  [sessionsChanged, signedOut] = [true, false];
  [loadReview, loadSettings, loadTimeline, verify].forEach((load) => load());
}

/** @param {unknown} error */
function lost(error) {
  const refused = error instanceof Refusal && error.status === 401;
  fill(chain, pill("warn", refused ? "Signed out" : "Reconnecting…"));
  if (refused && !signedOut) tell("Open the link that `assent serve` printed.", button("small", "Try again", () => location.reload()));
  signedOut ||= refused;
}

picker.onchange = loadTimeline;
mount([
  { name: "Review", view: review.view, badge: review.badge },
  { name: "Timeline", view: timelineTab, opened: loadTimeline },
  { name: "Settings", view: settings.view, opened: loadSettings },
]);
listen(heard, connected, lost);
// A card's deadline and an outside edit are noticed only when someone looks.
setInterval(() => chain.querySelector(".warn") || loadReview(), 5000);
