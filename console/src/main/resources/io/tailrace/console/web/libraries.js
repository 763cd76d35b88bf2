// The console's server takes these from its jars.
export { keyed } from "/lib/lit-html/directives/keyed.js";
export { repeat } from "/lib/lit-html/directives/repeat.js";
export { html, nothing, render } from "/lib/lit-html/lit-html.js";
export { default as uPlot } from "/lib/uplot/dist/uPlot.esm.js";
