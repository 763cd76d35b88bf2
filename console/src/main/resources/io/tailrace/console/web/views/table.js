import "../plot.js";
import { Feed } from "../api.js";
import { actionButton } from "../confirm.js";
import { count, duration, moment, number } from "../format.js";
import { html, nothing } from "../libraries.js";
import { badge, bar, COPY_TITLES, copyCells, grid, loaded, notice } from "../parts.js";
import { links } from "../screen.js";
import { LiveEvents } from "./events.js";
import { nameOf } from "./nodes.js";

const SNAPSHOT_NODES_SHOWN = 5;
/** @type {Record<string, string>} */
const LAST_STEPS = {
  applying: "Every node has finished. The reconciler is applying it.",
  filling: "The reconciler is filling the row topic.",
};

/**
 * @param {TableDetail} table
 * @param {Overview | undefined} overview
 */
function snapshot({ snapshot: { state, percent }, snapshot_seconds_left: left, snapshots }, overview) {
  if (["done", "not captured", "unknown"].includes(state)) {
    return nothing;
  }
  const slowest = snapshots.toSorted((one, other) => one.percent - other.percent).slice(0, SNAPSHOT_NODES_SHOWN);
  const name = (/** @type {string} */ id) => overview?.nodes.filter((node) => node.id === id).map(nameOf)[0] ?? id;
  return html`<section class="card" id="snapshot">
    <header>
      <h2>Snapshot</h2>
      <span>${LAST_STEPS[state] ?? `${percent}% done${left ? `, about ${duration(left * 1000)} left` : ""}`}</span>
    </header>
    <div class="padded">
      ${bar(percent / 100, "Progress of the snapshot", state === "failed" ? "bad" : "accent")}
      ${slowest.map((each) => html`<div class=${each.phase === "failed" ? "bad" : "faint"}>${name(each.node)}: ${each.description}</div>`)}
      ${snapshots.length > slowest.length ? html`<div class="faint">and ${count(snapshots.length - slowest.length, "more node")}</div>` : nothing}
    </div>
  </section>`;
}

/** @param {TableDetail} table */
function plots({ history }) {
  const { times } = history;
  const rate = { times, series: [["Changes", history.changes_per_second]], format: number, least: 5 };
  const lags = [["Row topic", history.lag_ms], ...Object.entries(history.sink_lag_ms)];
  return html`<div class="pair">
    <section class="card">
      <header><h2>Changes a second</h2><span class="faint">from all replicas</span></header>
      <line-plot .lines=${rate}></line-plot>
    </section>
    <section class="card">
      <header><h2>Lag</h2><span class="faint">age of the watermark</span></header>
      <line-plot .lines=${{ times, series: lags, format: duration, least: 2000 }}></line-plot>
    </section>
  </div>`;
}

/**
 * @param {TableDetail} table
 * @param {Overview | undefined} overview
 */
function copies(table, overview) {
  const sinks = Object.entries(table.sinks).map(
    ([sink, copy]) => html`<tr>
      <th scope="row"><a href=${links.sink(sink)}>${sink}</a></th>
      ${copyCells(copy, overview?.sinks.find(({ name }) => name === sink)?.state)}
      <td class="number">${actionButton("Replay", { action: "replay", table: table.name, sink }, { small: true })}</td>
    </tr>`,
  );
  const topic = html`<tr>
    <th scope="row">Row topic <span class="faint id">${table.topic}</span></th>
    <td class="time">${moment(table.complete_until)}</td>
    <td class="number">${duration(table.watermark_lag_ms)}</td>
    <td class="number">${number(table.reconciler.events)}</td>
    <td>${overview ? badge(overview.reconciler.state) : nothing}</td>
    <td></td>
  </tr>`;
  return html`<section class="card">
    <header><h2>Watermarks</h2><span class="faint">${sinks.length ? nothing : "No sink reads this table."}</span></header>
    ${grid(["Copy", ...COPY_TITLES], [topic, sinks])}
  </section>`;
}

/** @param {Column[]} list */
function columns(list) {
  const row = (/** @type {Column} */ { name, type, kind, excluded }) => html`<tr>
    <th scope="row" class="value">${name}</th>
    <td>
      <span class="value faint">${type}</span>
      ${kind === "regular" ? nothing : html`<span class="tag">${kind.replace("_", " ")}</span>`}
      ${excluded ? html`<span class="tag warn" title="Excluded or masked: its values stay on the nodes">excluded</span>` : nothing}
    </td>
  </tr>`;
  return html`<section class="card"><header><h2>Columns</h2></header>${grid(["Name", "Type"], list.map(row))}</section>`;
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function tableView({ name, signal, overview }) {
  /** @type {Feed<TableDetail>} */
  const detail = new Feed(`tables/${name}`, signal, { every: 2000 });
  const events = new LiveEvents(name, signal);
  const buttons = () => html`<a class="button" href=${links.row(name)}>Find a row</a>
    ${actionButton("Verify", { action: "verify", table: name })} ${actionButton("Repair", { action: "repair", table: name })}
    ${actionButton("Resync", { action: "resync", table: name })}`;
  const body = (/** @type {TableDetail} */ table) => html`
    ${detail.error && !overview.error ? notice("bad", "What you see is no longer live", detail.error) : nothing}
    ${table.stop ? notice("warn", "This table is not captured, so its copies stand still", table.stop.detail) : nothing}
    ${
      table.parked || table.withheld
        ? notice(
            "bad",
            `Sinks lack ${count(table.parked, "parked change")} and ${count(table.withheld, "withheld row")}`,
            html`<a href="/set-aside">See why</a>`,
          )
        : nothing
    }
    ${snapshot(table, overview.data)} ${plots(table)} ${copies(table, overview.data)}
    <div class="pair uneven">${table.stop ? nothing : events.draw(table.columns)} ${columns(table.columns)}</div>`;
  return {
    title: name,
    draw: () =>
      html`<div class="heading"><h1>${name}</h1>${detail.data ? buttons() : nothing}</div>${loaded(detail, body)}`,
  };
}
