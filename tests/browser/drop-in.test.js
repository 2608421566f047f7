import assert from "node:assert/strict";
import { overflowsSideways, pageTest } from "./support.js";

pageTest("plain JavaScript gets the exact sum from the drop-in", { path: "drop-in/", viewport: { width: 360, height: 740 } }, async ({ page, requests }) => {
  await page.waitForSelector("#float:not(:has-text('–'))");
  const first = await page.textContent("#float");
  assert.equal(await page.textContent("#exact"), "42");
  do {
    await page.click("button");
  } while ((await page.textContent("#float")) === first);
  assert.equal(await page.textContent("#exact"), "42");
  assert.deepEqual(requests.filter((url) => url.includes("wasm")), []);
  assert.equal(await overflowsSideways(page), false);

  // 1 + 2^-24 is a tie, which the last term breaks upwards.
  const total = await page.evaluate(async () => {
    const { exactSummer } = await import("./sum.js");
    const sum = await exactSummer(await (await navigator.gpu.requestAdapter()).requestDevice());
    return sum(Float32Array.of(1e30, 1, 2 ** -24, 2 ** -100, -1e30));
  });
  assert.equal(total, 1 + 2 ** -23);
});
