/** An action that has been started, with the results of a comparison. */

import { call } from "./api.js";
import { number } from "./format.js";
import { html, nothing } from "./libraries.js";
import { badge, bar, grid, toneOf } from "./parts.js";
import { links } from "./screen.js";

const RESULTS_SHOWN = 30;

/** @param {ActionRun} run */
export function drawRun(run) {
  // If this fails, the list of actions says why.
  const stop = () => call(`actions/${run.id}`, { method: "DELETE" }).catch(() => {});
  const isRunning = run.state === "running";
  const progress =
    run.done === null ? html`<progress class="accent" aria-label="Progress"></progress>` : bar(run.done, "Progress");
  return html`<div class="run">
    <div class="line" role="status">
      ${badge(run.state, isRunning ? "accent" : toneOf(run.state))} <span class="grow">${run.message}</span>
      ${run.stoppable ? html`<button type="button" class="small" @click=${stop}>Stop</button>` : nothing}
    </div>
    ${isRunning ? progress : nothing} ${run.results.length ? results(run.results) : nothing}
  </div>`;
}

/** @param {VerifyResult[]} all */
function results(all) {
  const notable = all.filter((result) => all.length <= RESULTS_SHOWN || result.verdict !== "equal");
  return html`${notable.length ? grid(["Table", "Sink", "Verdict", "Rows>", "Missing>", "Extra>", "Different>"], notable.map(result)) : nothing}
    ${notable.length < all.length ? html`<p class="faint">${number(all.length - notable.length)} copies are equal.</p>` : nothing}`;
}

/** @param {VerifyResult} outcome */
function result({ table, sink, verdict, note, rows, found, left }) {
  const wrong = (left.rows.length ? left : found).rows;
  return html`<tr>
      <td><a href=${links.table(table)}>${table}</a></td>
      <td>${sink}</td>
      <td>${badge(verdict)}</td>
      ${[rows, found.missing, found.extra, found.different].map((each) => html`<td class="number">${number(each)}</td>`)}
    </tr>
    ${
      note || wrong.length
        ? html`<tr class="detail"><td colspan="7">${note}${wrong.map((row) => wrongRow(table, row))}</td></tr>`
        : nothing
    }`;
}

/**
 * @param {string} table
 * @param {WrongRows["rows"][number]} row
 */
function wrongRow(table, { key, kind, columns, note }) {
  const parts = Object.values(key)
    .filter((part) => part !== null)
    .map((part) => (typeof part === "string" ? part : JSON.stringify(part)));
  return html`<div>
    ${typeof key === "string" ? html`<span class="value">${key}</span>` : html`<a class="value" href=${links.row(table, parts)}>${parts.join(", ")}</a>`}
    is ${kind}${columns.length ? ` in ${columns.join(", ")}` : ""}. ${note}
  </div>`;
}
