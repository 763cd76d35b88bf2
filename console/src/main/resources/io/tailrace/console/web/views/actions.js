import { Feed } from "../api.js";
import { actionButton } from "../confirm.js";
import { moment } from "../format.js";
import { html, repeat } from "../libraries.js";
import { empty, loaded } from "../parts.js";
import { drawRun } from "../runs.js";

/** @param {ActionRun} run */
function card(run) {
  return html`<section class="card">
    <header><h2>${run.title}</h2><span class="faint time">${moment(run.started_at).slice(0, 19)} UTC</span></header>
    <div class="padded">${drawRun(run)}</div>
  </section>`;
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function actionsView({ signal }) {
  /** @type {Feed<{actions: ActionRun[]}>} */
  const feed = new Feed("actions", signal, { every: 1000 });
  const none = empty(
    "No action has been started",
    "A table's page can verify, repair and resync it. A sink's can replay, pause and resume it.",
  );
  return {
    title: "Actions",
    draw: () => html`<div class="heading">
        <h1>Actions</h1>
        ${actionButton("Verify everything", { action: "verify" })} ${actionButton("Repair everything", { action: "repair" })}
      </div>
      ${loaded(feed, ({ actions }) => (actions.length ? repeat(actions, (run) => run.id, card) : none))}`,
  };
}
