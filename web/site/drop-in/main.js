// Sums numbers whose true total is known, in a new order each time.

import { find } from "../dom.js";
import { exactSummer } from "./sum.js";

const PAIRS = 50_000;

/** Large numbers with their negatives, and a 42 among them, shuffled. */
function haystack() {
  const values = new Float32Array(2 * PAIRS + 1).fill(42);
  for (let pair = 0; pair < PAIRS; pair++) {
    values[2 * pair] = 1e9 * Math.sin(pair);
    values[2 * pair + 1] = -values[2 * pair];
  }
  for (let last = values.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [values[last], values[other]] = [values[other], values[last]];
  }
  return values;
}

/** @param {unknown} error */
function explain(error) {
  find("[role=alert]", HTMLElement).textContent = `${error instanceof Error ? error.message : error}`;
}

async function start() {
  for (const listing of document.querySelectorAll("pre")) {
    listing.textContent ||= await (await fetch(listing.id)).text();
  }
  const device = await (await navigator.gpu?.requestAdapter())?.requestDevice();
  if (!device) {
    throw new Error("This page needs WebGPU: a current browser with graphics acceleration, on HTTPS or localhost.");
  }
  const button = find("button", HTMLButtonElement);
  device.lost.then(() => {
    button.disabled = true;
    explain("The GPU device was lost. Reload the page to open it again.");
  });
  const sum = await exactSummer(device);
  const shuffle = async () => {
    const values = haystack();
    find("#exact", HTMLElement).textContent = String(await sum(values));
    find("#float", HTMLElement).textContent = String(values.reduce((total, value) => Math.fround(total + value)));
  };
  button.onclick = () => shuffle().catch(explain);
  button.disabled = false;
  await shuffle();
}

start().catch(explain);
