import { count, duration, number } from "../format.js";
import { html, nothing } from "../libraries.js";
import { badge, empty, findings, loaded, notice } from "../parts.js";
import { links } from "../screen.js";
import { cdcRaw, nameOf, noNodes, toneOfNode, worstFirst } from "./nodes.js";
import { needsAttention, noTables, tableList } from "./tables.js";

/** With more nodes than this, the worst two keep their cards, and each node gets a tile. */
const NODE_CARDS = 6;
const FINDINGS_SHOWN = 5;
const TABLES_SHOWN = 8;

/**
 * @param {{title: unknown, state: string, lag: number | null, holds: boolean, detail: unknown}} stage
 */
function card({ title, state, lag, holds, detail }) {
  return html`<li class="stage ${holds ? "holding" : ""}">
    ${holds ? html`<div class="holds">Holds the watermark back</div>` : nothing}
    <div class="line">
      <strong class="grow">${title}</strong>
      <span class="lag">${lag === null ? nothing : html`${duration(lag)} <span class="faint">behind</span>`}</span>
      ${badge(state)}
    </div>
    ${detail}
  </li>`;
}

/** @param {Overview} data */
function nodeCards(data) {
  const nodes = worstFirst(data);
  const isMany = nodes.length > NODE_CARDS;
  const tile = (/** @type {CassandraNode} */ node) => {
    const label = `${nameOf(node)}: ${node.state}, ${duration(node.lag_ms)} behind`;
    return html`<a class=${toneOfNode(node)} href=${links.node(node.id)} title=${label} aria-label=${label} tabindex="-1"></a>`;
  };
  const well = nodes.filter((node) => toneOfNode(node) === "good").length;
  return html`${nodes.slice(0, isMany ? 2 : NODE_CARDS).map((node) =>
    card({
      title: html`<a href=${links.node(node.id)}>${nameOf(node)}</a>`,
      state: node.state,
      lag: node.lag_ms,
      holds: data.holds_back?.kind === "node" && data.holds_back.name === node.id,
      detail: cdcRaw(node),
    }),
  )}
  ${
    isMany
      ? html`<li class="stage">
          <div class="line"><a class="grow" href="/nodes"><strong>All ${nodes.length} nodes</strong></a><span class="faint">${well} healthy</span></div>
          <div class="tiles">${nodes.map(tile)}</div>
        </li>`
      : nothing
  }`;
}

/** @param {Overview} data */
function picture(data) {
  const { reconciler, holds_back: holder } = data;
  const sinks = data.sinks.map((sink) =>
    card({
      title: html`<a href=${links.sink(sink.name)}>${sink.name}</a>`,
      state: sink.state,
      lag: sink.watermark_lag_ms,
      holds: holder?.kind === "sink" && holder.name === sink.name,
      detail: html`<div class="faint">${count(sink.tasks, "task")}</div>`,
    }),
  );
  const noSinks = empty("No sink reads the row topics", "Add one to the pipeline file, and run tailrace apply.");
  return html`<div class="picture">
    <section class="sources">
      <h2>Nodes</h2>
      <ul>${data.nodes.length ? nodeCards(data) : html`<li class="stage">${noNodes()}</li>`}</ul>
    </section>
    <section class="middle">
      <h2>Merge</h2>
      <ul>
        ${card({
          title: "Reconciler",
          state: reconciler.state,
          lag: reconciler.watermark_lag_ms,
          holds: holder?.kind === "reconciler",
          detail: html`<div class="faint">${count(reconciler.threads, "thread")} · ${count(data.tables.length, "table")}</div>`,
        })}
      </ul>
    </section>
    <section class="targets">
      <h2>Sinks</h2>
      <ul>${sinks.length ? sinks : html`<li class="stage">${noSinks}</li>`}</ul>
    </section>
  </div>`;
}

/** @param {Overview} data */
function headline({ tables, holds_back: holder }) {
  const lags = tables.flatMap(({ lag_ms, snapshot }) =>
    lag_ms === null || snapshot.state === "not captured" ? [] : [lag_ms],
  );
  const rates = tables.flatMap((table) => table.changes_per_second ?? []);
  const reason =
    holder?.kind === "table" ? html`<a href=${links.table(holder.name)}>${holder.reason}</a>` : holder?.reason;
  return html`<div class="heading">
    <div class="grow">
      <h1>Pipeline</h1>
      <p class=${holder ? "warn" : "faint"} id="holder">${reason ?? (lags.length ? "No stage holds the watermark back." : "No table has a watermark yet.")}</p>
    </div>
    <dl class="figures">
      <div><dt>Oldest watermark</dt><dd>${duration(lags.length ? Math.max(...lags) : null)}</dd></div>
      <div><dt>Changes a second</dt><dd>${number(rates.length ? rates.reduce((sum, rate) => sum + rate) : null)}</dd></div>
      <div><dt>Tables</dt><dd>${number(tables.length)}</dd></div>
    </dl>
  </div>`;
}

/** @param {Overview} data */
function problems({ findings: list, errors, warnings }) {
  const more = errors + warnings - FINDINGS_SHOWN;
  return html`<section class="card">
    <header><h2>Findings</h2><a href="/checks">Run all checks</a></header>
    ${findings(list.slice(0, FINDINGS_SHOWN))}
    ${more > 0 ? html`<details><summary>${number(more)} more</summary>${findings(list.slice(FINDINGS_SHOWN))}</details>` : nothing}
  </section>`;
}

/** @param {Overview} data */
function draw(data) {
  const tables = data.tables.toSorted((one, other) => Number(needsAttention(other)) - Number(needsAttention(one)));
  return html`${headline(data)} ${data.notes.map((note) => notice("warn", "Part of the pipeline cannot be seen", note))}
    ${picture(data)} ${data.findings.length ? problems(data) : nothing}
    <section class="card">
      <header><h2>Tables</h2>${tables.length > TABLES_SHOWN ? html`<a href="/tables">All ${number(tables.length)}</a>` : nothing}</header>
      ${tables.length ? tableList(tables.slice(0, TABLES_SHOWN)) : noTables()}
    </section>`;
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function pipelineView({ overview }) {
  return {
    title: "Pipeline",
    draw: () =>
      html`${overview.data ? nothing : html`<h1>Pipeline</h1>`}${loaded(overview, draw, "Reading the pipeline…")}`,
  };
}
