import { Feed } from "../api.js";
import { isKey, moment, typed } from "../format.js";
import { html, nothing, repeat } from "../libraries.js";
import { badge, empty, loaded, notice, value } from "../parts.js";
import { links, redraw } from "../screen.js";

const KEPT = 50;
/** @type {Record<string, [string, string]>} */
const OPERATIONS = { c: ["insert", "good"], r: ["snapshot", "plain"], u: ["update", "accent"], d: ["delete", "bad"] };

/** A table's row events as they come, the newest first. */
export class LiveEvents {
  /** @type {RowEvent[]} */
  #events = [];
  /** @type {RowEvent[] | undefined} */
  #frozen;
  #position = "";
  #table;
  /** @type {Feed<LatestEvents>} */
  #feed;

  /**
   * @param {string} table
   * @param {AbortSignal} signal
   */
  constructor(table, signal) {
    this.#table = table;
    this.#feed = new Feed(() => `tables/${table}/events?position=${this.#position}`, signal, {
      every: 1500,
      onData: (/** @type {LatestEvents} */ { events, position }) => {
        this.#position = position;
        this.#events = [...events, ...this.#events].slice(0, KEPT);
      },
    });
  }

  /** @param {Column[]} columns */
  draw(columns) {
    const toggle = () => {
      this.#frozen = this.#frozen ? undefined : this.#events;
      redraw();
    };
    const events = this.#frozen ?? this.#events;
    const id = (/** @type {RowEvent} */ event) => `${event.partition}/${event.offset}/${event.time}`;
    const list = () =>
      events.length
        ? html`<ol class="events">${repeat(events, id, (event) => this.#event(event, columns))}</ol>`
        : empty("No events yet", "Write to the table, and its rows show up here.");
    return html`<section class="card">
      <header>
        <h2>Live row events</h2>
        <span class="faint">${this.#feed.data?.skipped ? "More come than are shown." : nothing}</span>
        <button type="button" class="small" @click=${toggle}>${this.#frozen ? "Follow" : "Hold"}</button>
      </header>
      ${this.#feed.data && this.#feed.error ? notice("warn", "No new events can be read", this.#feed.error) : nothing}
      ${loaded(this.#feed, list)}
    </section>`;
  }

  /**
   * @param {RowEvent} event
   * @param {Column[]} columns
   */
  #event({ time, op, cause, before, after, changed }, columns) {
    const row = after ?? before ?? {};
    const [word, tone] = OPERATIONS[op] ?? [op, "plain"];
    const key = columns
      .filter(isKey)
      .flatMap(({ name }) => (row[name] && row[name] !== "null" ? [typed(row[name])] : []));
    const cell = (/** @type {Column} */ { name }) => {
      const now = row[name] ?? "null";
      if (changed.includes(name)) {
        return html`<span class="cell changed"><b>${name}</b> <del>${value(before?.[name] ?? "null")}</del> → <ins>${value(now)}</ins></span>`;
      }
      return now === "null" ? nothing : html`<span class="cell"><b>${name}</b> ${value(now)}</span>`;
    };
    return html`<li>
      <time class="time faint" datetime=${time} title="${moment(time)} UTC">${time.slice(11, 19)}</time>
      <span>${badge(word, tone)}${["write", word].includes(cause) ? nothing : html`<div class="faint">${cause}</div>`}</span>
      <a class="value" href=${links.row(this.#table, key)}>${key.join(", ")}</a>
      <span class="cells">${columns.filter((column) => !isKey(column) && !column.excluded).map(cell)}</span>
    </li>`;
  }
}
