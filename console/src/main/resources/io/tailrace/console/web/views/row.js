import { Feed } from "../api.js";
import { actionButton } from "../confirm.js";
import { isKey } from "../format.js";
import { html, nothing } from "../libraries.js";
import { empty, loaded, notice, toneOf, waiting } from "../parts.js";
import { encode, go, links } from "../screen.js";
import { noTables } from "./tables.js";
import { recentChanges, sideBySide } from "./trace.js";

const LONG_SEARCH_SECONDS = "60";

/**
 * @param {Overview} overview
 * @param {string} table
 */
function tableChoice({ tables }, table) {
  return html`<label>Table
    <select name="table" required>
      <option value="">Choose…</option>
      ${tables.map(({ name }) => html`<option ?selected=${name === table}>${name}</option>`)}
    </select>
  </label>`;
}

/**
 * A partition with only static columns has a row whose clustering columns are left empty.
 * @param {Column[]} columns
 * @param {FormData} form
 */
function keyIn(columns, form) {
  const key = form.getAll("key").map(String);
  const parts = columns.filter(({ kind }) => kind === "partition_key").length;
  const isStatic = columns.some(({ kind }) => kind === "static") && key.slice(parts).every((part) => part === "");
  return isStatic ? key.slice(0, parts) : key;
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function rowView({ query, signal, overview }) {
  const table = query.get("table") ?? "";
  const key = query.getAll("key");
  const path = `tables/${encodeURIComponent(table)}`;
  const focusKey = () => setTimeout(() => key.length || document.querySelector("input")?.focus());
  /** @type {Feed<TableDetail> | undefined} */
  const detail = table ? new Feed(path, signal, { onData: focusKey }) : undefined;
  /** @type {Feed<RowTrace> | undefined} */
  const trace =
    table && key.length
      ? new Feed(`${path}/row?${encode({ key, timeout: query.get("timeout") ?? undefined })}`, signal)
      : undefined;

  const submit = (/** @type {SubmitEvent & {target: HTMLFormElement}} */ event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    const chosen = String(form.get("table"));
    go(links.row(chosen, chosen === table ? keyIn(detail?.data?.columns ?? [], form) : []));
  };
  const field = (/** @type {Column} */ { name, type }, /** @type {number} */ index) =>
    html`<label><span>${name} <span class="faint">${type}</span></span>
      <input name="key" class="value" value=${key[index] ?? ""} autocomplete="off" spellcheck="false"
        placeholder=${type === "timestamp" ? "2026-01-31T08:00:00Z" : type === "blob" ? "Base64" : ""}>
    </label>`;
  const form = (/** @type {Overview} */ data) =>
    data.tables.length
      ? html`<form class="card fields" @submit=${submit}>
          ${tableChoice(data, table)} ${detail?.data?.columns.filter(isKey).map(field)}
          <button type="submit" class="primary">${table ? "Trace" : "Next"}</button>
        </form>`
      : noTables();

  const result = (/** @type {RowTrace} */ found) => {
    const isRepairable = found.verdict === "different" && found.copies[1]?.state === "equal";
    const repair = actionButton(
      "Repair this row",
      { action: "repair", table, key },
      { afterwards: () => trace?.load() },
    );
    const longer = html`<a href="/row?${encode({ table, key, timeout: LONG_SEARCH_SECONDS })}">Older events were not searched. Search for a minute</a>`;
    return html`<div class="notice verdict ${toneOf(found.verdict)}" role="status">
        <strong class="grow">${found.summary}</strong>${isRepairable ? repair : nothing}
      </div>
      ${found.notes.map((note) => notice("warn", "Part of the pipeline cannot be seen", note))}
      ${sideBySide(found)} ${recentChanges(found, longer)}`;
  };
  const outcome = () => {
    if (trace?.isLoading) {
      return waiting("Reading the row from Cassandra, Kafka and the sinks…");
    }
    const error = trace?.error || detail?.error;
    if (error) {
      return notice("bad", "The row cannot be traced", error);
    }
    return trace?.data
      ? result(trace.data)
      : empty(
          "Why is a row as it is?",
          "Type its primary key to see it in Cassandra, the row topic and each sink, with its recent changes.",
        );
  };
  return {
    title: table ? `Row of ${table}` : "Row",
    draw: () => html`<div class="heading">
        <h1>Row${table ? html` of <a href=${links.table(table)}>${table}</a>` : nothing}</h1>
      </div>
      ${loaded(overview, (data) => html`${form(data)}${data.tables.length ? outcome() : nothing}`)}`,
  };
}
