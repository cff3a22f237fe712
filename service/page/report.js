// The file that `assent report` writes: the same timeline, with its data inside and no way to change anything.

import { el, short } from "assent/dom.js";
import { mount, showChain } from "assent/frame.js";
import { History } from "assent/history.js";
import { Story } from "assent/story.js";
import { Timeline } from "assent/timeline.js";

/** @type {import("assent/story.js").Stretch} */
const stretch = JSON.parse(document.getElementById("data")?.textContent ?? "");
const [{ session, target, workspace }] = stretch.lanes;
const [timeline, settings] = [new Timeline(el("h2", "", `Session ${short(session)} · ${target} · ${workspace}`)), new History()];

document.title = `Assent: session ${short(session)}`;
mount([
  { name: "Timeline", view: timeline.view, opened: () => timeline.redraw() },
  { name: "Settings", view: settings.view },
]);
timeline.show(new Story().extend(stretch));
settings.show(stretch.config);
showChain(stretch.length, stretch.damage);
