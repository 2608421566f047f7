import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { accrue, download, loseDevices, overflowsSideways, pageTest, withoutScene } from "./support.js";

const MARKUP = "<img src=x onerror=alert(1)>";

/** Whole coordinates from 0 to 15 and from 0 to 7, and weights in quarters, which add without rounding. */
const POINTS = Array.from({ length: 5000 }, (_, at) => [((at * at) % 53) % 16, (at * 5 + (at >> 4)) % 8, (at % 9) / 4]);
const rows = POINTS.map(([x, y, weight]) => [y, x, weight].join(";").replace(".", ","));
const CSV = ["Survey", "", `Lat;Lon;${MARKUP}`, ...rows, "3;;1"].join("\r\n");

function histogram(weighted) {
  const bins = Array(16 * 8).fill(0);
  POINTS.forEach(([x, y, weight]) => (bins[x * 8 + y] += weighted ? weight : 1));
  return bins;
}

const numbersIn = (npy) => [...new Float64Array(Uint8Array.from(npy.subarray(10 + npy.readUInt16LE(8))).buffer)];

const settled = (page) => page.waitForSelector("#density:has(#map:visible, [role=alert] b):not(:has(.progress:visible))");

async function set(page, fields) {
  for (const [name, value] of Object.entries(fields)) {
    const field = page.locator(`[name=${name}]`);
    await (typeof value === "number" ? field.fill(String(value)).then(() => field.blur()) : field.selectOption({ label: value }));
  }
  await settled(page);
}

async function drop(page, name, text) {
  const transfer = await page.evaluateHandle(([name, text]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], name));
    return transfer;
  }, [name, text]);
  await page.dispatchEvent("h1", "drop", { dataTransfer: transfer });
  await settled(page);
}

const grid = async (page) => numbersIn((await download(page, "#npy")).bytes);

pageTest("a dropped CSV gives the grid and the picture of the command", { ...withoutScene, viewport: { width: 360, height: 740 } }, async ({ page, folder }) => {
  await drop(page, `${MARKUP}.csv`, CSV);
  await set(page, { xBins: 16, yBins: 8 });
  assert.match(await page.textContent("#map figcaption"), /^5,000 of 5,001 points binned on the GPU; 1 missing.*\nLon from 0 to 15; Lat from 0 to 7$/);
  assert.deepEqual(await grid(page), histogram(false));
  await set(page, { weight: MARKUP });
  assert.deepEqual(await grid(page), histogram(true));
  assert.equal(await page.textContent("#file-name"), `${MARKUP}.csv`);
  assert.equal(await page.locator("img[src=x]").count(), 0);
  assert.equal(await overflowsSideways(page), false);

  await set(page, { xHigh: 12, kernel: "Gaussian" });
  const [csv, npy, png] = ["points.csv", "grid.npy", "grid.png"].map((name) => join(folder, name));
  writeFileSync(csv, CSV);
  for (const output of [npy, png]) {
    accrue("density", csv, "--shape=16,8", "--range=0:12,0:7", "--weight=2", "--kernel=gaussian", "--adapter=cpu", "-o", output);
  }
  assert.deepEqual((await download(page, "#npy")).bytes, readFileSync(npy));
  assert.deepEqual((await download(page, "#png")).bytes, readFileSync(png));

  await loseDevices(page);
  await set(page, { kernel: "Histogram" });
  assert.match(await page.textContent("#density [role=alert]"), /device was lost/);
  await page.click("#density >> text=Start again");
  await settled(page);
  assert.match(await page.textContent("#map figcaption"), /outside the range.*\nLon from 0 to 12/);

  await drop(page, "faulty.csv", `x,y\n1,2\n3,4\n5,${MARKUP}\n`);
  assert.match(await page.textContent("#density [role=alert]"), /faulty\.csvLine 4: "<img src=x.* is not a number/);
  assert.equal(await page.isVisible("#npy"), false);
});

pageTest("without WebGPU the page says why, and maps a chosen .npy on the CPU", { args: ["--disable-gpu"] }, async ({ page }) => {
  await page.waitForSelector("#scene [role=alert]:has-text('needs WebGPU')");
  assert.ok((await page.isDisabled("#lab .start")) && (await page.isDisabled("#check .start")));

  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${POINTS.length}, 3), }`.padEnd(117) + "\n";
  const buffer = Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"), Buffer.from(Float32Array.from(POINTS.flat()).buffer)]);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.press("#choose", "Enter")]);
  await chooser.setFiles({ name: "points.npy", mimeType: "application/octet-stream", buffer });
  await settled(page);
  await set(page, { xBins: 16, yBins: 8, weight: "2" });
  assert.match(await page.textContent("#map figcaption"), /binned on the CPU/);
  assert.deepEqual(await grid(page), histogram(true));
  assert.equal((await download(page, "#png")).name, "points-density.png");

  await page.click("#example");
  await page.waitForSelector("#map figcaption:has-text('300,000 of 300,000')");
});
