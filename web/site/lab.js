// The lab: the visitor's run beside the recorded ones.

import { Backend } from "./backend.js";
import { find, make, offer } from "./dom.js";
import { Panel } from "./panel.js";

/** @import { Experiment, Finding } from "./backend.js" */
/** @import { Adapter } from "./main.js" */

const VERDICT_CLASSES = new Map([
  ["reproduced", "exact"],
  ["not reproduced", "float"],
]);

/**
 * @param {Finding[]} findings of one claim
 * @param {boolean} yoursFirst
 */
function claim(findings, yoursFirst) {
  const rows = findings.map(({ adapter, verdict, figure, softwareTiming }, at) => {
    const yours = yoursFirst && at === 0;
    return make(
      "li",
      { className: yours ? "yours" : "" },
      make("span", {}, yours ? `Yours: ${adapter}` : adapter),
      make("b", { className: VERDICT_CLASSES.get(verdict) ?? "" }, verdict),
      make("span", {}, figure, softwareTiming ? " (software timing)" : ""),
    );
  });
  const [{ claim, thread }] = findings;
  const heading = [make("h3", {}, claim), make("p", { className: "note" }, `The thread: ${thread}.`)];
  return make("div", { className: "claim" }, ...heading, make("ul", {}, ...rows));
}

/**
 * @param {Experiment} experiment
 * @param {boolean} ran whether the first adapter of each claim is the visitor's
 */
function experiment({ question, findings }, ran) {
  const statements = [...new Set(findings.map((finding) => finding.claim))];
  const claims = statements.map((statement) => claim(findings.filter((finding) => finding.claim === statement), ran));
  const nothing = make("p", { className: "claim note" }, "No results yet.");
  return make("details", { open: ran }, make("summary", {}, question), ...(claims.length ? claims : [nothing]));
}

/**
 * Shows the recorded results, under the visitor's `own` if there are any, and gives the experiments.
 * @param {Backend} backend
 * @param {{ runs: { studies: { experiment: string }[] }[] }} [own]
 */
async function show(backend, own) {
  const recorded = await (await fetch("recorded.json")).json();
  const files = [...(own ? [own] : []), ...recorded].map((results) => JSON.stringify(results));
  const { experiments, html } = await backend.call("compare", files);
  const ran = new Set(own?.runs[0].studies.map((study) => study.experiment));
  find("#findings", HTMLElement).replaceChildren(...experiments.map((each) => experiment(each, ran.has(each.name))));
  if (files.length > 0) {
    offer(find("#charts", HTMLAnchorElement), html, "text/html");
  }
  return experiments;
}

/** @param {Adapter | undefined} adapter */
export async function startLab(adapter) {
  const panel = new Panel("lab");
  const choice = find("#experiment", HTMLSelectElement);
  panel.onStart("The lab stopped", adapter, async (backend, { name }) => {
    const own = JSON.parse(await backend.call("lab", choice.value || undefined, find("#quick", HTMLInputElement).checked));
    // wgpu passes on only the adapter's description, which most browsers leave empty.
    own.runs[0].adapter.name ||= name;
    offer(find("#results", HTMLAnchorElement), `${JSON.stringify(own)}\n`, "application/json", "results.json");
    await show(backend, own);
  });

  const backend = new Backend();
  try {
    choice.append(...(await show(backend)).map(({ name }) => new Option(name)));
    find("#findings details", HTMLDetailsElement).open = true;
  } catch (error) {
    panel.fail("The recorded results could not be shown", error);
  }
  backend.stop();
}
