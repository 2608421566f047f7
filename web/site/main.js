// Finds the adapter and starts each part of the page.

import { startCheck } from "./check.js";
import { startDensity } from "./density.js";
import { startLab } from "./lab.js";
import { startScene } from "./scene.js";

/** @typedef {{ name: string, software: boolean }} Adapter */

/** @returns {Promise<Adapter | undefined>} */
async function findAdapter() {
  // The library asks in the same way, and so gets the same one.
  const info = (await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }))?.info;
  const name = info?.description || `${info?.vendor} ${info?.architecture}`.trim() || "an unnamed adapter";
  return info && { name, software: info.isFallbackAdapter };
}

const adapter = await findAdapter().catch(() => undefined);
startScene(adapter);
startDensity();
startLab(adapter);
startCheck(adapter);
