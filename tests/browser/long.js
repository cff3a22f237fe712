/** The page, on the timeline of a session of 100,000 events. */
export async function longTimeline(stage, browser) {
  const session = await stage.start();
  const check = (at) => ({ method: "action.check", params: { session, action: { kind: "read", path: `src/${at}.rs` } } });
  const calls = Array.from({ length: 100_000 }, (_, at) => (at % 100 ? check(at) : { method: "turn.begin", params: { session } }));
  stage.run(["serve", "--stdio"], calls.map((call) => JSON.stringify({ jsonrpc: "2.0", ...call })).join("\n"));
  const start = performance.now();
  const page = await stage.open(browser);
  page.setDefaultTimeout(120_000);
  await page.getByRole("tab", { name: "Timeline" }).click();
  await page.getByRole("tabpanel").getByText("100,001 events").waitFor();
  return { page, opening: performance.now() - start };
}
