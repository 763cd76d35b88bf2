/** The frame around every view, and which view an address shows. */

import { Feed, session } from "./api.js";
import { closeDialog, drawDialog } from "./confirm.js";
import { count, duration, number } from "./format.js";
import { html, keyed, nothing, render } from "./libraries.js";
import { badge, empty, notice } from "./parts.js";
import { go, redraw, screen } from "./screen.js";
import { actionsView } from "./views/actions.js";
import { checksView } from "./views/checks.js";
import { drawLogin } from "./views/login.js";
import { nodesView } from "./views/nodes.js";
import { pipelineView } from "./views/pipeline.js";
import { rowView } from "./views/row.js";
import { setAsideView } from "./views/set-aside.js";
import { sinkView } from "./views/sink.js";
import { tableView } from "./views/table.js";
import { tablesView } from "./views/tables.js";

/** @type {[string, string, (visit: Visit) => View][]} */
const SECTIONS = [
  ["", "Pipeline", pipelineView],
  ["nodes", "Nodes", nodesView],
  ["tables", "Tables", (visit) => (visit.name ? tableView(visit) : tablesView(visit))],
  ["row", "Row", rowView],
  ["set-aside", "Set aside", setAsideView],
  ["checks", "Checks", checksView],
  ["actions", "Actions", actionsView],
  ["sink", "", sinkView],
];
const STALE_MILLIS = 30_000;

let login = new AbortController();
let visit = new AbortController();
/** @type {Feed<Overview> | undefined} */
let overview;
/** @type {View | undefined} */
let view;

function show() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) {
    session.open(token);
    history.replaceState(null, "", location.pathname + location.search);
  }
  closeDialog();
  visit.abort();
  visit = new AbortController();
  if (session.isOpen()) {
    overview ??= new Feed("overview", login.signal, { every: 2000 });
    const [, section = "", name = ""] = location.pathname.split("/");
    const make = SECTIONS.find(([path]) => path === section)?.[2] ?? missingView;
    view = make({ name, query: new URLSearchParams(location.search), signal: visit.signal, overview });
    document.title = `${view.title} · Tailrace`;
  }
  redraw();
}

/** @returns {View} */
function missingView() {
  const draw = () => html`<h1>Not found</h1>${empty("There is no such page", html`<a href="/">See the pipeline</a>`)}`;
  return { title: "Not found", draw };
}

/** @param {Feed<Overview>} feed */
function health({ data, error }) {
  if (error || data?.problem) {
    return badge("no contact");
  }
  if (data?.errors) {
    return badge(count(data.errors, "error"));
  }
  return data
    ? badge(data.warnings ? count(data.warnings, "warning") : "healthy", data.warnings ? "warn" : "good")
    : nothing;
}

/** @param {Feed<Overview>} feed */
function outage({ data, error }) {
  if (!data) {
    return nothing;
  }
  if (error) {
    return notice("bad", "What you see is no longer live", error);
  }
  return data.problem || data.age_ms > STALE_MILLIS
    ? notice(data.problem ? "bad" : "warn", `What you see is ${duration(data.age_ms)} old`, data.problem)
    : nothing;
}

/** @param {Feed<Overview>} feed */
function header(feed) {
  const here = location.pathname.split("/")[1];
  const lacking = feed.data?.tables.reduce((sum, table) => sum + table.lacking, 0) || feed.data?.parked;
  const logOut = () => {
    session.close();
    redraw();
  };
  return html`<header class="top">
    <a class="brand" href="/"><img src="/assets/icon.svg" alt="">Tailrace <span class="faint">${feed.data?.prefix}</span></a>
    <nav aria-label="Views">
      ${SECTIONS.filter(([, label]) => label).map(
        ([path, label]) => html`<a href="/${path}" aria-current=${path === here ? "page" : "false"}>
          ${label}${path === "set-aside" && lacking ? html`<span class="pill">${number(lacking)}</span>` : nothing}
        </a>`,
      )}
    </nav>
    <span class="line">${health(feed)}<button type="button" class="small" @click=${logOut}>Log out</button></span>
  </header>`;
}

function draw() {
  if (!session.isOpen() || !overview || !view) {
    login.abort();
    visit.abort();
    login = new AbortController();
    overview = undefined;
    render(drawLogin(show), document.body);
    return;
  }
  render(
    html`<button type="button" class="skip" @click=${focusView}>Skip to the content</button>${header(overview)}
      <main tabindex="-1">${outage(overview)}${keyed(view, view.draw())}</main>
      ${drawDialog()}`,
    document.body,
  );
}

function focusView() {
  document.querySelector("main")?.focus({ preventScroll: true });
}

screen.addEventListener("draw", draw);
screen.addEventListener("move", () => {
  show();
  scrollTo(0, 0);
  focusView();
});
addEventListener("popstate", show);
addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    go(link.href);
  }
});
addEventListener("keydown", (event) => {
  const field = document.querySelector("main input");
  if (event.key === "/" && field instanceof HTMLElement && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    field.focus();
  }
});
show();
