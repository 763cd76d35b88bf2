/** What a trace has found of one row. */

import { isKey, moment } from "../format.js";
import { html, nothing } from "../libraries.js";
import { badge, empty, grid, toneOf, value } from "../parts.js";

/**
 * @param {Column} column
 * @param {RowCopy} copy
 */
function cell({ name, excluded }, { state, values, differing }) {
  const word = (/** @type {string} */ text) => html`<em class="faint">${text}</em>`;
  if (!values) {
    return html`<td class=${state === "missing" ? "differs" : ""}>${word(["unknown", "skipped"].includes(state) ? "?" : "no row")}</td>`;
  }
  const json = Object.hasOwn(values, name) ? values[name] : undefined;
  if (excluded) {
    return html`<td>${word("hidden")}</td>`;
  }
  if (state === "extra" || differing.includes(name)) {
    return html`<td class="differs"><span class="sign" role="img" aria-label="differs:">≠</span> ${json === undefined ? word("not readable") : value(json)}</td>`;
  }
  return html`<td>${json === undefined ? word("left out") : value(json)}</td>`;
}

/** @param {RowTrace} trace */
export function sideBySide({ columns, copies }) {
  const head = (/** @type {RowCopy} */ { name, state }) =>
    html`<th scope="col">${name} ${state === "reference" ? nothing : badge(state)}</th>`;
  const row = (/** @type {Column} */ column) => html`<tr>
    <th scope="row"><span class="value">${column.name}</span> ${isKey(column) ? html`<span class="tag">key</span>` : nothing}</th>
    ${copies.map((copy) => cell(column, copy))}
  </tr>`;
  const notes = copies.filter((copy) => copy.note);
  return html`<section class="card">
    <div class="scroll">
      <table class="sides">
        <thead><tr><th scope="col">Column</th>${copies.map(head)}</tr></thead>
        <tbody>${columns.map(row)}</tbody>
      </table>
    </div>
    <div class="padded notes">
      ${notes.map(({ name, state, note }) => html`<div><b class=${toneOf(state) === "bad" ? "bad" : ""}>${name}:</b> ${note}</div>`)}
    </div>
  </section>`;
}

/** @param {RowWrite} write */
function change({ written_at, timestamp, published_at, kind, cells, nodes }) {
  return html`<tr>
    <td class="time" title="Write timestamp ${timestamp}, published at ${moment(published_at)}">${moment(written_at)}</td>
    <td>${badge(kind, kind.includes("delete") ? "bad" : kind === "insert" ? "good" : kind === "update" ? "accent" : "plain")}</td>
    <td><span class="cells">${Object.entries(cells).map(([name, effect]) => html`<span class="cell"><b>${name}</b> ${value(effect)}</span>`)}</span></td>
    <td>${nodes.map(({ id, address }) => html`<span class="tag" title=${id}>${address ?? id}</span> `)}</td>
  </tr>`;
}

/**
 * @param {RowTrace} trace
 * @param {unknown} more shown if the search was cut short
 */
export function recentChanges({ changes, search_complete }, more) {
  const none = empty("No change of this row was found", "The change topic keeps changes only for a while.");
  return html`<section class="card" id="changes">
    <header><h2>Recent changes</h2>${search_complete ? nothing : more}</header>
    ${changes.length ? grid(["Write time (UTC)", "Change", "Columns", "Published by"], changes.map(change)) : none}
  </section>`;
}
