import { count, duration, number } from "../format.js";
import { html, nothing, repeat } from "../libraries.js";
import { badge, empty, filter, grid, loaded, passes } from "../parts.js";
import { links, remember } from "../screen.js";

/** @type {Record<string, (table: TableLine) => number>} */
const ORDERS = {
  name: () => 0,
  attention: (table) => Number(needsAttention(table)),
  lag: (table) => table.lag_ms ?? Number.MAX_VALUE,
  rate: (table) => table.changes_per_second ?? 0,
};

/** @param {TableLine} table */
export function needsAttention({ snapshot, lacking, blocked_in }) {
  return snapshot.state !== "done" || lacking > 0 || blocked_in.length > 0;
}

/** @param {TableLine} table */
function state(table) {
  const { snapshot, lacking, blocked_in } = table;
  return html`${needsAttention(table) ? nothing : badge("captured", "good")}
    ${snapshot.state === "running" ? badge(`snapshot ${snapshot.percent}%`, "warn") : nothing}
    ${["running", "done"].includes(snapshot.state) ? nothing : badge(snapshot.state)}
    ${lacking ? badge(`${number(lacking)} set aside`) : nothing} ${blocked_in.map((sink) => badge(`blocked in ${sink}`))}`;
}

/** @param {TableLine[]} tables */
export function tableList(tables) {
  const row = (/** @type {TableLine} */ table) => html`<tr>
    <th scope="row"><a href=${links.table(table.name)}>${table.name}</a></th>
    <td>${state(table)}</td>
    <td class="number">${duration(table.lag_ms)}</td>
    <td class="number">${number(table.changes_per_second)}</td>
    <td class="number">${table.sinks}</td>
  </tr>`;
  return grid(
    ["Table", "State", "Behind>", "Changes/s>", "Sinks>"],
    repeat(tables, (table) => table.name, row),
  );
}

export function noTables() {
  return empty(
    "No table is captured",
    html`Run <code>ALTER TABLE keyspace.table WITH cdc = true</code>, and it shows up here.`,
  );
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function tablesView({ overview, query }) {
  const list = (/** @type {Overview} */ data) => {
    const weight = ORDERS[query.get("order") ?? ""] ?? (() => 0);
    const tables = data.tables
      .filter((table) => passes(query, table.name))
      .sort((one, other) => weight(other) - weight(one));
    if (!tables.length) {
      return data.tables.length
        ? empty("No table matches", `There are ${count(data.tables.length, "table")} in all.`)
        : noTables();
    }
    return html`<section class="card">${tableList(tables)}</section>`;
  };
  const reorder = (/** @type {{target: HTMLSelectElement}} */ event) => remember(query, "order", event.target.value);
  return {
    title: "Tables",
    draw: () => html`<div class="heading">
        <h1>Tables</h1>
        ${filter(query, "Filter tables")}
        <select aria-label="Order" @change=${reorder}>
          ${Object.keys(ORDERS).map((order) => html`<option value=${order} ?selected=${order === query.get("order")}>By ${order}</option>`)}
        </select>
      </div>
      ${loaded(overview, list)}`,
  };
}
