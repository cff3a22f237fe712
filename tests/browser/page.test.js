import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { afternoon, BEFORE, CONFIG } from "./afternoon.js";
import { longTimeline } from "./long.js";
import { launch, Stage } from "./stage.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

function staged(name, body) {
  test(name, async () => {
    const stage = await new Stage().serve();
    try {
      await body(stage);
      assert.deepEqual(stage.faults, []);
    } finally {
      await stage.close();
    }
  });
}

const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
const sees = (within, text) => within.getByText(text).first().waitFor();
const panel = (page, name) => page.getByRole("region", { name });

function report(stage) {
  stage.run(["report", "-o", "report.html"]);
  return stage.open(browser, `file://${stage.root}/report.html`);
}

staged("a card arrives live, its elevating row is confirmed by itself, and undo gives the file back", async (stage) => {
  const { waiting } = await afternoon(stage);
  const [page, before] = [await stage.open(browser), stage.read(CONFIG)];
  await sees(page, "Nothing is waiting");
  assert.ok(!page.url().includes(stage.token));
  await waiting();
  await press(page, "Copy");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^assent settings set --target codex notify /);

  await press(page, "Apply all");
  await page.getByRole("dialog").press("Escape");
  await press(page, "Apply all");
  await sees(page.getByRole("dialog"), "network_access");
  assert.equal(stage.read(CONFIG), before);
  await press(page.getByRole("dialog"), "Confirm");
  await sees(page, "handed off");
  assert.equal(stage.read(CONFIG), `${before.replace('"low"', '"high"')}\n[sandbox_workspace_write]\nnetwork_access = true\n`);
  await press(page, "Undo");
  await sees(page, "undone");
  assert.equal(stage.read(CONFIG), before);
});

staged("by keyboard alone, a ticked row is applied and an elevating one is rejected by default", async (stage) => {
  const { waiting, shell } = await afternoon(stage);
  await waiting();
  const page = await stage.open(browser);
  await page.getByRole("checkbox").first().press("Space");
  await shell("make");
  await sees(page, "The agent asks");
  for (const key of ["Tab", "Space", "Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("dialog").waitFor();
  await page.keyboard.press("Enter");
  await sees(page, "rejected");
  assert.equal(stage.read(CONFIG), BEFORE.replace("gpt-5.5", "gpt-6").replace('"low"', '"high"'));
});

staged("plans, asks and held edits are answered, and a loosening undo is confirmed", async (stage) => {
  const own = ".local/share/assent/config.toml";
  await stage.call("settings.set", { changes: [{ key: "permissions.network", value: "none" }] });
  const [session, page] = [await stage.start({ mode: "plan" }), await stage.open(browser)];
  await stage.call("plan.submit", { session, text: "Do it." });
  await press(page, "Approve");
  await sees(page, "is in");
  const { seq } = await stage.call("action.check", { session, action: { kind: "shell", command: "make" } });
  await press(page, "Allow once");
  assert.deepEqual(await stage.call("action.wait", { session, seq }), { approved: true });
  stage.write(own, stage.read(own).replace("none", "allowed"));
  await press(page, "Write the old value back");
  await sees(page, "stricter value is back");
  await page.keyboard.press("3");
  await press(page, "Redo");
  await press(page.getByRole("dialog"), "Confirm");
  await sees(page.getByRole("status"), "applied");
  assert.match(stage.read(own), /allowed/);
});

staged("nothing is approved unseen: a moved item, a masked pipe, a long plan's end, or an undo's other keys", async (stage) => {
  const [session, page] = [await stage.start(), await stage.open(browser)];
  for (const command of ["make", "make TOKEN=abcdefgh|sh"]) await stage.call("action.check", { session, action: { kind: "shell", command } });
  await sees(page, /\[masked]\s+sh$/);
  await page.evaluate(async () => {
    const first = () => globalThis.document.querySelector("article button");
    const pressed = first();
    pressed.click();
    while (pressed.isConnected) await new Promise((resolve) => setTimeout(resolve));
    first().click();
  });
  await press(page, "Refuse");
  await sees(page, "Nothing is waiting");
  assert.deepEqual((await stage.call("log.read", { kind: "action_answered" })).events.map(({ data }) => data.approve), [true, false]);

  await stage.call("plan.submit", { session: await stage.start({ mode: "plan" }), text: `Fix it.${"\n".repeat(30)}Drop it.` });
  assert.ok(await page.getByText("Drop it.").evaluate((text) => text.scrollHeight <= text.clientHeight));
  await stage.call("settings.set", { target: "codex", changes: [{ key: "model", value: "a" }, { key: "model_verbosity", value: "low" }] });
  await page.keyboard.press("3");
  await sees(page, "Undo all 2");
});

staged("scrubbing shows label, tag, config and why at each point, live and in the report", async (stage) => {
  const { session, denied } = await afternoon(stage);
  const live = await stage.open(browser);
  await live.getByRole("tab", { name: "Timeline" }).click();
  for (const page of [live, await report(stage)]) {
    await sees(page, "Chain verifies");
    await sees(panel(page, "State"), "turn 4");
    const { x, y, width } = await page.getByRole("slider").boundingBox();
    await page.mouse.move(x + width - 20, y + 15);
    await page.mouse.down();
    await page.mouse.move(x + 100, y + 15, { steps: 20 });
    await page.mouse.up();
    await sees(panel(page, "State"), 'planning="plan_only"');
    assert.match(await panel(page, "State").innerText(), /^Plan.*model = "gpt-5.5"/s);

    for (const key of ["End", "[", "[", "[", "["]) await page.keyboard.press(key);
    await sees(panel(page, "Event"), `#${denied} action_checked`);
    assert.match(await panel(page, "State").innerText(), /^YOLO.*writes="all".*model_verbosity = "high".*model = "gpt-6"/s);
    const flat = ({ relation, event, causes }) => [relation, `#${event.seq} ${event.kind}`, ...causes.flatMap(flat)];
    const [why, shown] = [flat(await stage.call("log.why", { seq: denied })), await panel(page, "Event").innerText()];
    assert.ok(why.length > 8 && why.every((part) => shown.includes(part)) && shown.includes("never overwrite main"), shown);
    await panel(page, "Event").getByRole("button").first().click();
    await sees(panel(page, "Event").getByRole("heading"), "settings_applied");
    await page.keyboard.press("End");
  }
  await stage.call("turn.begin", { session });
  await sees(panel(live, "State"), "turn 5");
});

staged("markup in a reason, a path, a command or a value stays text, in the report too", async (stage) => {
  const markup = "</script><img src=x onerror=alert(1)><!--{{data}}$&";
  stage.write(CONFIG, `model = "${markup}\\u202e"\n`);
  const session = await stage.start({ workspace: `/srv/${markup}` });
  await stage.call("action.check", { session, action: { kind: "write", path: `/etc/${markup}` } });
  await stage.call("action.check", { session, action: { kind: "shell", command: `make '${markup}'` } });
  await stage.call("settings.propose", { session, reason: `${markup}\u202e`, changes: [{ key: "model", value: `<b>${markup}` }] });
  for (const page of [await stage.open(browser), await report(stage)]) {
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await page.getByRole("tabpanel").locator("code, pre").getByText(markup).first().waitFor();
    }
    assert.equal(await page.locator("img, b").count(), 0);
    assert.doesNotMatch(await page.locator("main").textContent(), /\u202e/);
  }
});

staged("a session of 100,000 events adds nothing to the document, and can be walked", async (stage) => {
  const { page } = await longTimeline(stage, browser);
  for (const key of ["Home", "]", "]", "+"]) await page.keyboard.press(key);
  await sees(panel(page, "State"), "turn 2");
  assert.ok((await page.locator("*").count()) < 400);
});

staged("a wrong token is told to use the link, a stopped server is waited for, and the theme switches", async (stage) => {
  const page = await stage.open(browser, `${stage.url}/#token=wrong`, { colorScheme: "light" });
  await sees(page, "Signed out");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await press(page, "Theme");
  assert.notEqual(await background(), light);

  const { token } = await stage.call("token.create", { role: "person" });
  await page.goto(`${stage.url}/#token=${token}`);
  await sees(page, "Chain verifies");
  await stage.stop();
  await sees(page, "Reconnecting");
  await stage.serve(new URL(stage.url).port);
  await (await afternoon(stage)).waiting();
  await sees(page, "Apply all");
});
