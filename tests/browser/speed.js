// How long the page takes to open a session of 100,000 events, and for each frame while a key moves the cursor.

import { longTimeline } from "./long.js";
import { launch, Stage } from "./stage.js";

const [browser, stage] = [await launch(), await new Stage().serve()];
const { page, opening } = await longTimeline(stage, browser);
await page.keyboard.press("Home");
const frames = await page.getByRole("slider").evaluate(async (slider) => {
  const [times, first] = [[], slider.ariaValueNow];
  for (let last = performance.now(); times.length < 300; last += times.at(-1)) {
    slider.dispatchEvent(new globalThis.KeyboardEvent("keydown", { key: "]", bubbles: true }));
    await new Promise((drawn) => globalThis.requestAnimationFrame(drawn));
    times.push(performance.now() - last);
  }
  if (slider.ariaValueNow === first) throw new Error("the cursor did not move");
  return times.sort((a, b) => a - b);
});
console.log(`Opens in ${opening.toFixed(0)} ms. A frame takes ${frames[150].toFixed(1)} ms, and ${frames[285].toFixed(1)} at the 95th percentile.`);
await stage.close();
await browser.close();
