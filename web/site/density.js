// A visitor's file as a density map.

import { Backend, Broken } from "./backend.js";
import { find, grouped, hex, offer } from "./dom.js";
import { exampleFile } from "./example.js";
import { Panel } from "./panel.js";

/** @import { Columns, DensityMap, MapRequest } from "./backend.js" */

/** The file and its points must both fit WebAssembly's 4 GiB. */
const MOST_BYTES = 2 ** 30;

const panel = new Panel("density");
const mapper = find(".mapper", HTMLElement);
const form = find("form", HTMLFormElement, mapper);
const figure = find("#map", HTMLElement);

/** @param {string} name */
const select = (name) => find(`[name=${name}]`, HTMLSelectElement, form);
/** @param {string} name */
const input = (name) => find(`[name=${name}]`, HTMLInputElement, form);
/** @param {{ value: string }} field */
const numberIn = ({ value }) => (value === "" ? undefined : Number(value));

/** @param {Columns} columns */
function showColumns({ names, numeric, coordinates }) {
  const [x, y] = coordinates ?? numeric;
  const options = () => numeric.map((column) => new Option(names[column], String(column)));
  select("x").replaceChildren(...options());
  select("y").replaceChildren(...options(), new Option("None", ""));
  select("weight").replaceChildren(new Option("1 each", ""), ...options());
  select("x").value = String(x);
  select("y").value = String(y ?? "");
  ["xLow", "xHigh", "yLow", "yHigh", "bandwidth"].forEach((name) => (input(name).value = ""));
}

/**
 * What the form asks for. Fields that play no part in it are disabled.
 * @returns {MapRequest}
 */
function readForm() {
  const [flat, kernel] = [select("y").value === "", select("kernel").value];
  ["yBins", "yLow", "yHigh"].forEach((name) => (input(name).disabled = flat));
  input("bandwidth").disabled = kernel !== "gaussian";
  const axes = (flat ? ["x"] : ["x", "y"]).map((axis) => ({
    column: Number(select(axis).value),
    bins: input(`${axis}Bins`).valueAsNumber,
    low: numberIn(input(`${axis}Low`)),
    high: numberIn(input(`${axis}High`)),
  }));
  const bandwidth = kernel === "gaussian" ? numberIn(input("bandwidth")) : undefined;
  return { axes, kernel, bandwidth, weight: numberIn(select("weight")), equalised: select("scale").value === "equalised" };
}

/**
 * @param {DensityMap} map
 * @param {string[]} axisNames
 * @param {string} fileName
 */
function showMap({ png, npy, hash, range, bandwidth, points, outside, nonFinite, onGpu }, axisNames, fileName) {
  const [stem, link] = [`${fileName.replace(/\.[^.]*$/, "")}-density`, find("#png", HTMLAnchorElement)];
  offer(link, png, "image/png", `${stem}.png`);
  offer(find("#npy", HTMLAnchorElement), npy, "application/octet-stream", `${stem}.npy`);
  find("img", HTMLImageElement, figure).src = link.href;
  /** @param {number} number */
  const short = (number) => Number(number.toPrecision(7));
  const axes = range.map(([low, high], axis) => {
    const width = axis in bandwidth ? `, bandwidth ${short(bandwidth[axis])}` : "";
    return `${axisNames[axis]} from ${short(low)} to ${short(high)}${width}`;
  });
  const counts = [
    `${grouped(points - outside - nonFinite)} of ${grouped(points)} points binned on the ${onGpu ? "GPU" : "CPU"}`,
    outside && `${grouped(outside)} outside the range`,
    nonFinite && `${grouped(nonFinite)} missing or not finite`,
    `hash ${hex(hash)}`,
  ];
  find("figcaption", HTMLElement, figure).textContent = `${counts.filter(Boolean).join("; ")}\n${axes.join("; ")}`;
  figure.hidden = false;
}

/** @type {Backend | undefined} */
let current;

/**
 * Reads `file` in a new worker, and keeps its map in step with the form until another is opened.
 * @param {File} file
 * @param {boolean} keepForm
 */
async function open(file, keepForm = false) {
  current?.stop();
  const backend = (current = new Backend());
  let [busy, stale] = [false, false];

  /**
   * @template T
   * @param {string} label
   * @param {() => Promise<T>} work
   * @returns {Promise<T | undefined>}
   */
  const attempt = async (label, work) => {
    busy = true;
    panel.clear();
    panel.progress(label);
    try {
      return await work();
    } catch (error) {
      if (backend === current) {
        figure.hidden = true;
        const retry = error instanceof Broken ? () => open(file, !mapper.hidden) : undefined;
        panel.fail(`No map of ${file.name}`, error, retry);
      }
    } finally {
      busy = false;
      if (backend === current) {
        panel.progress();
      }
    }
  };

  /** @param {Columns} columns */
  const draw = async (columns) => {
    stale = true;
    // Changes that come while a map is being made lead to one more, not one each.
    while (stale && !busy && backend === current) {
      stale = false;
      const request = readForm();
      if (form.reportValidity()) {
        const names = request.axes.map(({ column }) => columns.names[column]);
        await attempt("Adding up the points…", async () => showMap(await backend.call("map", request), names, file.name));
      }
    }
  };

  mapper.hidden = figure.hidden = true;
  const columns = await attempt(`Reading ${file.name}…`, async () => {
    if (file.size > MOST_BYTES) {
      throw new Error("it is over 1 GiB, which is too much for a page; use the command, accrue density");
    }
    return backend.call("open", file);
  });
  if (columns) {
    if (!keepForm) {
      showColumns(columns);
    }
    find("#file-name", HTMLElement).textContent = file.name;
    mapper.hidden = false;
    form.onchange = () => draw(columns);
    await draw(columns);
  }
}

export function startDensity() {
  const picker = find("#file", HTMLInputElement);
  find("#choose", HTMLButtonElement).onclick = () => picker.click();
  find("#example", HTMLButtonElement).onclick = () => open(exampleFile());
  picker.onchange = () => {
    const file = picker.files?.[0];
    // Otherwise the same file could not be chosen again after it was corrected.
    picker.value = "";
    return file && open(file);
  };

  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) {
      event.preventDefault();
      document.body.classList.add("dragging");
    }
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dragging");
    const file = event.dataTransfer?.files[0];
    if (file) {
      event.preventDefault();
      panel.section.scrollIntoView();
      open(file);
    }
  });
}
