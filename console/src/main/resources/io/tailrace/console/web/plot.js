import { uPlot } from "./libraries.js";

/**
 * @typedef {object} Lines
 * @property {number[]} times in epoch milliseconds
 * @property {[string, (number | null)[]][]} series each with its name
 * @property {(value: number | null) => string} format
 * @property {number} least the top of the axis while the values are lower
 */

const HEIGHT = 180;
const COLOURS = 6;
const dark = matchMedia("(prefers-color-scheme: dark)");

/**
 * Half a minute at least.
 * @param {number} first
 * @param {number} last
 * @returns {uPlot.Range.MinMax}
 */
function span(first, last) {
  return [Math.min(first, last - 30), last];
}

/** A plot over time, which follows its width and the colour scheme. Its legend has the latest values, or those under the pointer. */
class LinePlot extends HTMLElement {
  /** @type {Lines | undefined} */
  #lines;
  /** @type {uPlot | undefined} */
  #plot;
  #look = "";
  #draw = () => this.#update();
  #sizes = new ResizeObserver(() => requestAnimationFrame(this.#draw));

  /** @param {Lines} lines */
  set lines(lines) {
    this.#lines = lines;
    this.#update();
  }

  connectedCallback() {
    this.#sizes.observe(this);
    dark.addEventListener("change", this.#draw);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    dark.removeEventListener("change", this.#draw);
    this.#plot?.destroy();
    this.#look = "";
  }

  #update() {
    const lines = this.#lines;
    if (!lines || !this.clientWidth) {
      return;
    }
    /** @type {uPlot.AlignedData} */
    const data = [lines.times.map((time) => time / 1000), ...lines.series.map(([, values]) => values)];
    const look = JSON.stringify([this.clientWidth, dark.matches, lines.series.map(([name]) => name)]);
    if (look === this.#look) {
      this.#plot?.setData(data);
    } else {
      this.#look = look;
      this.#plot?.destroy();
      this.#plot = new uPlot(this.#options(lines), data, this);
    }
  }

  /**
   * @param {Lines} lines
   * @returns {uPlot.Options}
   */
  #options(lines) {
    const colour = (/** @type {string} */ name) => getComputedStyle(this).getPropertyValue(`--${name}`);
    const clock = (/** @type {number} */ seconds) => new Date(seconds * 1000).toISOString().slice(11, 19);
    const font = `12px ${getComputedStyle(this).fontFamily}`;
    const axis = { font, stroke: colour("faint"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
    return {
      width: this.clientWidth,
      height: HEIGHT,
      padding: [10, 28, 0, 0],
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { range: ({ data: [times] }) => span(times[0] ?? 0, times.at(-1) ?? 0) },
        y: { range: (_, __, most) => [0, Math.max(lines.least, (most ?? 0) * 1.15)] },
      },
      axes: [
        { ...axis, space: 90, size: 30, values: (_, ticks) => ticks.map(clock) },
        { ...axis, size: 58, values: (_, ticks) => ticks.map(lines.format) },
      ],
      series: [
        { label: "UTC", value: (plot, time) => clock(time ?? plot.data[0].at(-1) ?? 0) },
        ...lines.series.map(
          ([label], index) =>
            /** @type {uPlot.Series} */ ({
              label,
              stroke: colour(`series-${index % COLOURS}`),
              fill: lines.series.length === 1 ? colour("series-fill") : undefined,
              width: 2,
              points: { show: false },
              value: (plot, value, series, point) =>
                lines.format(point === null ? (plot.data[series]?.at(-1) ?? null) : value),
            }),
        ),
      ],
    };
  }
}

customElements.define("line-plot", LinePlot);
