import { Feed } from "../api.js";
import { actionButton } from "../confirm.js";
import { count, moment, number, size } from "../format.js";
import { html, nothing } from "../libraries.js";
import { empty, grid, loaded, notice } from "../parts.js";
import { links } from "../screen.js";

/** @param {SetAside} report */
function rows({ rows: list }) {
  const row = (/** @type {SetAside["rows"][number]} */ { table, sink, count: amount, reason }) => html`<tr>
    <th scope="row"><a href=${links.table(table)}>${table}</a></th>
    <td>${sink === null ? "every sink" : html`<a href=${links.sink(sink)}>${sink}</a>`}</td>
    <td class="number">${count(amount, "row")}</td>
    <td class="prose">${reason}</td>
  </tr>`;
  return html`<section class="card">
    <header><h2>Rows that do not fit</h2><span class="faint">Correct or delete such a row in Cassandra, and it clears.</span></header>
    ${grid(["Table", "Missing from", "Count>", "Reason"], list.map(row))}
  </section>`;
}

/** @param {SetAside} report */
function parked({ parked: list, parked_count }) {
  const row = (/** @type {SetAside["parked"][number]} */ { time, stage, table, bytes, origin, reason }) => html`<tr>
    <td class="time">${moment(time)}</td>
    <td>${table === "-" ? table : html`<a href=${links.table(table)}>${table}</a>`}</td>
    <td>${stage}</td>
    <td class="number">${size(bytes)}</td>
    <td class="prose">${reason}<div class="faint id">${origin}</div></td>
  </tr>`;
  return html`<section class="card">
    <header>
      <h2>Parked changes</h2>
      <span class="faint">${parked_count > list.length ? `${list.length} of ${number(parked_count)}. tailrace parked list has all.` : nothing}</span>
      ${actionButton("Replay", { action: "replay-parked" }, { small: true })}
    </header>
    ${grid(["Parked at (UTC)", "Table", "By", "Size>", "Reason"], list.map(row))}
  </section>`;
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function setAsideView({ signal, overview }) {
  /** @type {Feed<SetAside>} */
  const feed = new Feed("set-aside", signal, { every: 5000 });
  const body = (/** @type {SetAside} */ report) =>
    html`${feed.error && !overview.error ? notice("bad", "What you see is no longer live", feed.error) : nothing}
    ${report.rows.length ? rows(report) : nothing} ${report.parked.length ? parked(report) : nothing}
    ${
      report.rows.length || report.parked.length
        ? nothing
        : empty(
            "Nothing is set aside",
            "A change that cannot be published, or a row that a sink cannot hold, would show here with its reason.",
          )
    }`;
  return { title: "Set aside", draw: () => html`<div class="heading"><h1>Set aside</h1></div>${loaded(feed, body)}` };
}
