import { Feed } from "../api.js";
import { actionButton } from "../confirm.js";
import { count, duration } from "../format.js";
import { html, nothing } from "../libraries.js";
import { badge, COPY_TITLES, copyCells, empty, findings, grid, loaded, notice } from "../parts.js";
import { encode, links } from "../screen.js";

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function sinkView({ query, signal, overview }) {
  const sink = query.get("name") ?? "";
  /** @type {Feed<SinkDetail>} */
  const detail = new Feed(`sink?${encode({ name: sink })}`, signal, { every: 2000 });
  const buttons = (/** @type {SinkDetail} */ { state }) => html`${actionButton("Verify", { action: "verify", sink })}
    ${actionButton("Replay", { action: "replay", sink })}
    ${
      ["paused", "stopped", "failed"].includes(state)
        ? actionButton("Resume", { action: "resume", sink })
        : actionButton("Pause", { action: "pause", sink })
    }`;
  const body = (/** @type {SinkDetail} */ { state, tasks, watermark_lag_ms, tables }) => {
    const own = overview.data?.findings.filter(({ problem }) => problem.startsWith(`${sink} `)) ?? [];
    const rows = Object.entries(tables).map(
      ([table, copy]) => html`<tr>
        <th scope="row"><a href=${links.table(table)}>${table}</a></th>
        ${copyCells(copy, state)}
        <td class="number">${actionButton("Replay", { action: "replay", table, sink }, { small: true })}</td>
      </tr>`,
    );
    return html`${detail.error && !overview.error ? notice("bad", "What you see is no longer live", detail.error) : nothing}
      <p class="line" id="state">
        ${badge(state)}
        <span class="faint">${count(tasks, "task")} · ${count(rows.length, "table")} · ${duration(watermark_lag_ms)} behind</span>
      </p>
      ${own.length ? html`<section class="card">${findings(own)}</section>` : nothing}
      ${rows.length ? html`<section class="card">${grid(["Table", ...COPY_TITLES], rows)}</section>` : empty("It reads no table")}`;
  };
  return {
    title: `Sink ${sink}`,
    draw: () =>
      html`<div class="heading"><h1>Sink ${sink}</h1>${detail.data ? buttons(detail.data) : nothing}</div>${loaded(detail, body)}`,
  };
}
