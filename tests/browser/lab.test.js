import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { accrue, download, overflowsSideways, pageTest, withoutScene } from "./support.js";

const MARKUP = "<img src=x>";

/** The recorded results that were built in, and one more whose adapter has a hostile name. */
async function before(page) {
  await withoutScene.before(page);
  const folder = "target/web-lab";
  accrue("lab", "subnormals", "--quick", "-o", folder);
  const native = JSON.parse(readFileSync(join(folder, "results.json")));
  native.runs[0].adapter.name = MARKUP;
  const json = [...JSON.parse(readFileSync("target/web/recorded.json")), native];
  await page.route("**/recorded.json", (route) => route.fulfill({ json }));
}

pageTest("the lab runs beside recorded results, and accrue report reads its file", { before, viewport: { width: 360, height: 740 } }, async ({ page, folder }) => {
  await page.waitForSelector("#charts");
  await page.click("#lab .start");
  await page.waitForSelector("#lab [role=status]:has-text(' of ')");
  await page.click("#lab >> text=Stop");
  assert.deepEqual([await page.isVisible("#lab .progress"), await page.isVisible("#results")], [false, false]);

  await page.selectOption("#experiment", "subnormals");
  await page.click("#lab .start");
  await page.waitForSelector("#findings .yours");
  const rows = await page.locator("#findings details[open] .claim").first().locator("li").allInnerTexts();
  assert.match(rows[0], /^Yours: .*swiftshader.*\(webgpu\)/i);
  assert.ok(rows.at(-1).startsWith(MARKUP));
  assert.equal(await page.locator("img[src=x]").count(), 0);
  assert.equal(await overflowsSideways(page), false);

  const { name, bytes } = await download(page, "#results");
  const [{ adapter, studies }] = JSON.parse(bytes).runs;
  assert.ok(adapter.software && studies.length > 0);
  for (const { failure, measurements } of studies) {
    assert.equal(failure, undefined);
    assert.ok(measurements.some(({ samples }) => samples));
  }
  writeFileSync(join(folder, name), bytes);
  accrue("report", join(folder, name), "-o", join(folder, "report.html"));
  const report = readFileSync(join(folder, "report.html"), "utf8");
  const verdicts = [...report.matchAll(/class="verdict[^"]*">([^<]*)/g)].map((match) => match[1]);
  assert.deepEqual(await page.locator("#findings .yours b").allTextContents(), verdicts);
  assert.ok(verdicts.includes("reproduced"));

  const [charts] = await Promise.all([page.context().waitForEvent("page"), page.click("#charts")]);
  await charts.waitForSelector(".adapter:has-text('swiftshader')");
});
