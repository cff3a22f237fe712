// `node tests/browser/screenshots.js FOLDER` draws each tab in both themes. docs/page.png is one of them.

import { afternoon } from "./afternoon.js";
import { launch, Stage } from "./stage.js";

const [stage, browser] = [await new Stage().serve(), await launch()];
const { waiting, shell } = await afternoon(stage);
await waiting();
await shell("cargo publish --dry-run");
const page = await stage.open(browser);
for (const colorScheme of ["light", "dark"]) {
  await page.emulateMedia({ colorScheme });
  for (const name of ["Review", "Timeline", "Settings"]) {
    await page.getByRole("tab", { name }).click();
    if (name === "Timeline") {
      await page.getByRole("slider").press("End");
      for (let marks = 0; marks < 5; marks++) await page.keyboard.press("[");
      await page.getByRole("slider").blur();
    }
    await page.waitForTimeout(600);
    await page.screenshot({ path: `${process.argv[2]}/${name.toLowerCase()}-${colorScheme}.png` });
  }
}
await stage.close();
await browser.close();
