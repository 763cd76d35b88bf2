import { Feed } from "../api.js";
import { count } from "../format.js";
import { html, nothing } from "../libraries.js";
import { badge, findings, loaded, notice, waiting } from "../parts.js";

const FINDINGS_SHOWN = 50;
const WAITING = "Checking Kafka, the registry, Cassandra and Connect…";

/** @param {Diagnosis} diagnosis */
function body({ errors, warnings, checks }) {
  const check = (/** @type {Diagnosis["checks"][number]} */ { name, findings: list }) => html`<div class="check">
    <h2>${name}</h2>
    <div>
      ${list.length ? findings(list.slice(0, FINDINGS_SHOWN)) : html`<div class="padded">${badge("ok")}</div>`}
      ${list.length > FINDINGS_SHOWN ? html`<p class="padded faint">tailrace doctor lists all ${list.length}.</p>` : nothing}
    </div>
  </div>`;
  return html`${notice(errors ? "bad" : warnings ? "warn" : "good", `${count(errors, "error")}, ${count(warnings, "warning")}`)}
    <section class="card">${checks.map(check)}</section>`;
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function checksView({ signal }) {
  /** @type {Feed<Diagnosis>} */
  const feed = new Feed("doctor", signal);
  const outcome = () => (feed.error ? notice("bad", "The checks could not be run", feed.error) : loaded(feed, body));
  return {
    title: "Checks",
    draw: () => html`<div class="heading"><h1>Checks</h1><button type="button" @click=${() => feed.load()}>Check again</button></div>
      ${feed.isLoading ? waiting(WAITING) : outcome()}`,
  };
}
