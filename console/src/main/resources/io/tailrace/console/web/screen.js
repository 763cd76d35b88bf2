/** Drawing and the address bar, for views to use without knowing of each other. */

export const screen = new EventTarget();
let isDue = false;

/** Has the page drawn again, once however often this is called. */
export function redraw() {
  if (!isDue) {
    isDue = true;
    queueMicrotask(() => {
      isDue = false;
      screen.dispatchEvent(new Event("draw"));
    });
  }
}

/** @param {string} url */
export function go(url) {
  history.pushState(null, "", url);
  screen.dispatchEvent(new Event("move"));
}

/**
 * Keeps a view's own state in its URL.
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {string} value
 */
export function remember(query, name, value) {
  if (value) {
    query.set(name, value);
  } else {
    query.delete(name);
  }
  history.replaceState(null, "", location.pathname + (query.size ? `?${query}` : ""));
  redraw();
}

/** @param {Record<string, string | string[] | undefined>} parameters */
export function encode(parameters) {
  return new URLSearchParams(
    Object.entries(parameters).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each])),
  );
}

export const links = {
  table: (/** @type {string} */ name) => `/tables/${encodeURIComponent(name)}`,
  sink: (/** @type {string} */ name) => `/sink?${encode({ name })}`,
  node: (/** @type {string} */ id) => `/nodes?${encode({ filter: id })}`,
  row: (/** @type {string} */ table, /** @type {string[]} */ key = []) => `/row?${encode({ table, key })}`,
};
