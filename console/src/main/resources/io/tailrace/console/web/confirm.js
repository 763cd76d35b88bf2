/** The dialog in which an action says what it will do, and then how far it is. */

import { call, Feed, messageOf } from "./api.js";
import { html, nothing } from "./libraries.js";
import { loaded, notice } from "./parts.js";
import { drawRun } from "./runs.js";
import { encode, redraw } from "./screen.js";

/**
 * @type {{request: ActionRequest, plan: Feed<Plan>, end: AbortController, error: string, isSent: boolean, id?: number,
 *     runs?: Feed<{actions: ActionRun[]}>, afterwards?: () => void} | undefined}
 */
let asked;

/**
 * @param {string} label
 * @param {ActionRequest} request
 * @param {{afterwards?: () => void, small?: boolean}} [options] `afterwards` runs once the dialog of a started action closes
 */
export function actionButton(label, request, { afterwards, small } = {}) {
  const open = () => {
    const end = new AbortController();
    const plan = new Feed(`plan?${encode({ ...request })}`, end.signal);
    asked = { request, plan, end, error: "", isSent: false, afterwards };
    redraw();
    queueMicrotask(() => document.querySelector("dialog")?.showModal());
  };
  return html`<button type="button" class=${small ? "small" : ""} @click=${open}>${label}…</button>`;
}

export function closeDialog() {
  document.querySelector("dialog")?.close();
}

function onClose() {
  asked?.end.abort();
  if (asked?.runs) {
    asked.afterwards?.();
  }
  asked = undefined;
  redraw();
}

async function start() {
  const mine = asked;
  if (!mine || mine.isSent) {
    return;
  }
  mine.isSent = true;
  try {
    const run = await call("actions", { method: "POST", body: encode({ ...mine.request }) });
    mine.id = /** @type {ActionRun} */ (run).id;
    mine.runs = new Feed("actions", mine.end.signal, { every: 500 });
    document.getElementById("dismiss")?.focus();
  } catch (failure) {
    mine.error = messageOf(failure);
    mine.isSent = false;
  }
  redraw();
}

/** @param {NonNullable<typeof asked>} state */
function body({ plan, runs, id, error }) {
  if (runs) {
    return html`${runs.error && runs.data ? notice("bad", runs.error) : nothing}
      ${loaded(runs, ({ actions }) => actions.filter((run) => run.id === id).map(drawRun))}`;
  }
  return loaded(
    plan,
    ({ effects, read_only }) => html`<ul class="effects">
        ${effects.map((effect) => html`<li>${effect}</li>`)} ${read_only ? html`<li>Changes nothing.</li>` : nothing}
      </ul>
      ${error ? notice("bad", error) : nothing}`,
  );
}

export function drawDialog() {
  const isRunning = asked?.runs?.data?.actions.some((run) => run.id === asked?.id && run.state === "running");
  return html`<dialog aria-labelledby="dialog-title" @close=${onClose}>
    <h2 id="dialog-title">${asked?.plan.data?.title ?? "Action"}</h2>
    ${asked ? body(asked) : nothing}
    <footer>
      ${isRunning ? html`<span class="faint">It goes on under Actions if you close this.</span>` : nothing}
      <button type="button" id="dismiss" @click=${closeDialog}>${asked?.runs ? "Close" : "Cancel"}</button>
      ${asked?.plan.data && !asked.runs ? html`<button type="button" class="primary" @click=${start}>Start</button>` : nothing}
    </footer>
  </dialog>`;
}
