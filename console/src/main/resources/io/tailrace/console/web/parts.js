/** Pieces that several views share. */

import { duration, moment, number } from "./format.js";
import { html, nothing } from "./libraries.js";
import { remember } from "./screen.js";

const TONES = {
  good: ["running", "idle", "ok", "equal", "done", "repaired", "flowing"],
  warn: ["starting", "warning", "gone", "unknown", "replaying", "snapshot", "applying", "filling"],
  plain: ["note", "skipped", "reference", "not captured"],
};
const LONG_VALUE = 300;

/** @param {string} state */
export function toneOf(state) {
  return Object.entries(TONES).find(([, states]) => states.includes(state))?.[0] ?? "bad";
}

/**
 * A state in a word, a colour and a shape.
 * @param {string} state
 */
export function badge(state, tone = toneOf(state)) {
  return html`<span class="badge ${tone}">${state.replaceAll("_", " ")}</span>`;
}

/**
 * @param {string} tone
 * @param {unknown} title
 * @param {unknown} [detail]
 */
export function notice(tone, title, detail) {
  return html`<div class="notice ${tone}" role=${tone === "bad" ? "alert" : "status"}>
    <strong>${title}</strong>${detail ? html`<div>${detail}</div>` : nothing}
  </div>`;
}

/**
 * @param {string} title
 * @param {unknown} [detail]
 */
export function empty(title, detail) {
  return html`<div class="empty"><strong>${title}</strong><div>${detail}</div></div>`;
}

/** @param {string} text */
export function waiting(text) {
  return html`<div class="empty loading" role="status"><span class="spinner"></span>${text}</div>`;
}

/**
 * A feed's document, or why there is none yet.
 * @template T
 * @param {import("./api.js").Feed<T>} feed
 * @param {(data: T) => unknown} draw
 */
export function loaded(feed, draw, whileWaiting = "Loading…") {
  if (feed.data !== undefined) {
    return draw(feed.data);
  }
  return feed.error ? notice("bad", "This cannot be shown", feed.error) : waiting(whileWaiting);
}

/**
 * @param {string[]} titles one that ends in > is over numbers
 * @param {unknown} rows
 */
export function grid(titles, rows) {
  return html`<div class="scroll">
    <table>
      <thead>
        <tr>${titles.map((title) => html`<th scope="col" class=${title.endsWith(">") ? "number" : ""}>${title.replace(/>$/, "")}</th>`)}</tr>
      </thead>
      <tbody>${rows}</tbody>
    </table>
  </div>`;
}

/** @param {Finding[]} list */
export function findings(list) {
  return html`<ul class="findings">
    ${list.map(
      (finding) => html`<li>
        ${badge(finding.level)}
        <div><div>${finding.problem}</div><div class="remedy">${finding.remedy}</div></div>
      </li>`,
    )}
  </ul>`;
}

/**
 * @param {number} share from 0 to 1
 * @param {string} label
 */
export function bar(share, label, tone = "accent") {
  return html`<progress class=${tone} max="1" value=${Math.min(1, share)} aria-label=${label}></progress>`;
}

/**
 * A value from the database, as text.
 * @param {string} json
 */
export function value(json) {
  if (json.length > LONG_VALUE) {
    return html`<details class="value"><summary>${json.slice(0, 40)}…</summary>${json}</details>`;
  }
  return html`<span class="value ${json === "null" ? "faint" : ""}">${json}</span>`;
}

/**
 * A field whose text stays in the URL.
 * @param {URLSearchParams} query
 * @param {string} label
 */
export function filter(query, label) {
  const onInput = (/** @type {{target: HTMLInputElement}} */ event) => remember(query, "filter", event.target.value);
  return html`<input type="search" aria-label=${label} placeholder="${label} ( / )" value=${query.get("filter") ?? ""} @input=${onInput}>`;
}

/**
 * @param {URLSearchParams} query
 * @param {...(string | undefined)} texts
 */
export function passes(query, ...texts) {
  const wanted = (query.get("filter") ?? "").trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}

export const COPY_TITLES = ["Complete until (UTC)", "Behind>", "Unread>", "State", "Action>"];

/**
 * The cells for one table in one sink, but for the action.
 * @param {TableCopy} copy
 * @param {string} [sinkState]
 */
export function copyCells(copy, sinkState = "running") {
  const troubles = [
    ["blocked", copy.blocked],
    ["replaying", copy.replaying],
    [`${number(copy.set_aside)} set aside`, copy.set_aside ? copy.set_aside_reason : ""],
  ].filter(([, why]) => why);
  return html`<td class="time">${moment(copy.complete_until)}</td>
    <td class="number">${duration(copy.watermark_lag_ms)}</td>
    <td class="number">${number(copy.events)}</td>
    <td>
      ${troubles.length && sinkState === "running" ? nothing : badge(sinkState)}
      ${troubles.map(([what = "", why]) => html`${badge(what)}<div class="faint">${why}</div>`)}
    </td>`;
}
