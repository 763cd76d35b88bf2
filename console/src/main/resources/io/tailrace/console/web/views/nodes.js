import { duration, size, UNKNOWN } from "../format.js";
import { html, nothing } from "../libraries.js";
import { badge, bar, empty, filter, grid, loaded, passes, toneOf } from "../parts.js";

const YEAR_MILLIS = 365 * 86_400_000;
const TITLES = ["Node", "Agent", "Behind>", "Heartbeat>", "Last change>", "Log rate>", "Spool>", "cdc_raw"];

/** @param {CassandraNode} node */
export function nameOf(node) {
  return node.cassandra?.address ?? node.id;
}

/** @param {CassandraNode} node */
function useOf({ cassandra }) {
  return cassandra?.cdc_raw_limit_bytes ? cassandra.cdc_raw_bytes / cassandra.cdc_raw_limit_bytes : 0;
}

/** @param {CassandraNode} node */
export function toneOfNode(node) {
  return toneOf(node.state) === "good" && useOf(node) >= 0.6 ? "warn" : toneOf(node.state);
}

/**
 * Those that need attention come first. The others keep their places from one reading to the next.
 * @param {Overview} overview
 */
export function worstFirst({ nodes, holds_back }) {
  const rank = (/** @type {CassandraNode} */ node) =>
    node.id === holds_back?.name ? 0 : ["", "bad", "warn", "good"].indexOf(toneOfNode(node));
  const names = new Intl.Collator("en", { numeric: true });
  return nodes.toSorted((one, other) => rank(one) - rank(other) || names.compare(nameOf(one), nameOf(other)));
}

/** @param {CassandraNode} node */
function timeLeft({ state, cassandra, cdc_raw_left_ms: left }) {
  const loss = cassandra?.cdc_block_writes ? "refuses writes" : "drops changes";
  if (left === null || left > YEAR_MILLIS) {
    return state === "silent" ? "hardly filling when last heard of" : "hardly filling";
  }
  if (state !== "silent") {
    return `room for ${duration(left)} of writes if the agent stops`;
  }
  return html`<strong class="bad">${left ? `${loss} in about ${duration(left)}` : `probably ${loss} by now`}</strong>`;
}

/** @param {CassandraNode} node */
export function cdcRaw(node) {
  if (!node.cassandra) {
    return nothing;
  }
  const use = useOf(node);
  return html`<div class="cdc-raw">
    ${bar(use, "Use of cdc_raw", use >= 0.8 ? "bad" : use >= 0.6 ? "warn" : "accent")}
    <span class="faint">cdc_raw ${Math.round(use * 100)}% of ${size(node.cassandra.cdc_raw_limit_bytes)} · ${timeLeft(node)}</span>
  </div>`;
}

export function noNodes() {
  return empty("No agent has sent a heartbeat", "Start tailrace agent on every node.");
}

/**
 * @param {CassandraNode} node
 * @param {Overview} overview
 */
function row(node, overview) {
  const ago = (/** @type {number | null} */ millis) => (millis === null ? UNKNOWN : `${duration(millis)} ago`);
  const facts = node.cassandra;
  return html`<tr class="node">
    <th scope="row">${nameOf(node)}<div class="faint id" title=${node.id}>${facts ? node.id.slice(0, 8) : nothing}</div></th>
    <td>${badge(node.state)}${node.id === overview.holds_back?.name ? html`<div class="holds">Holds the watermark back</div>` : nothing}</td>
    <td class="number">${duration(node.lag_ms)}</td>
    <td class="number">${ago(node.heartbeat_age_ms)}</td>
    <td class="number">${ago(node.last_change_age_ms)}</td>
    <td class="number">${facts ? `${size(facts.log_bytes_per_second)}/s` : UNKNOWN}</td>
    <td class="number">${facts ? size(facts.spool_bytes) : UNKNOWN}</td>
    <td>${cdcRaw(node)}</td>
  </tr>`;
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function nodesView({ overview, query }) {
  const list = (/** @type {Overview} */ data) => {
    const nodes = worstFirst(data).filter((node) => passes(query, node.id, nameOf(node), node.state));
    if (!nodes.length) {
      return data.nodes.length
        ? empty("No node matches", "The filter looks at addresses, host ids and states.")
        : noNodes();
    }
    return html`<section class="card">${grid(
      TITLES,
      nodes.map((node) => row(node, data)),
    )}</section>`;
  };
  return {
    title: "Nodes",
    draw: () =>
      html`<div class="heading"><h1>Nodes</h1>${filter(query, "Filter nodes")}</div>${loaded(overview, list)}`,
  };
}
