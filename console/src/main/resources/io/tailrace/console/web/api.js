import { redraw } from "./screen.js";

const TOKEN = "tailrace-token";

/** Unlike a cookie, this storage belongs to one port, and goes only where the page sends it. */
export const session = {
  wasRefused: false,
  isOpen: () => localStorage.getItem(TOKEN) !== null,
  /** @param {string} token */
  open(token) {
    session.wasRefused = !/^[!-~]+$/.test(token);
    if (!session.wasRefused) {
      localStorage.setItem(TOKEN, token);
    }
  },
  close: () => localStorage.removeItem(TOKEN),
};

/**
 * Keeps as text the whole numbers that JavaScript would round, such as a bigint in a key.
 * @param {string} _name
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function exact(_name, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<unknown>} rejected with an error whose message is for the user
 */
export async function call(path, options) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  let response;
  let body;
  try {
    response = await fetch(`/api/${path}`, { ...options, headers });
    body = JSON.parse(await response.text(), path.startsWith("actions") ? exact : undefined);
  } catch {
    throw new Error("The console's server does not answer. Start it again, and this page carries on.");
  }
  if (response.status === 401) {
    session.wasRefused = true;
    session.close();
    redraw();
  }
  if (!response.ok) {
    throw new Error(body.error);
  }
  return body;
}

/** @param {unknown} failure */
export function messageOf(failure) {
  return failure instanceof Error ? failure.message : String(failure);
}

/**
 * A document of the API that keeps itself fresh. It keeps the last good one through a failure.
 * @template T
 */
export class Feed {
  /** @type {T | undefined} */
  data;
  error = "";
  isLoading = false;
  #path;
  #signal;
  #options;
  #timer = 0;

  /**
   * @param {string | (() => string)} path
   * @param {AbortSignal} signal ends it
   * @param {{every?: number, onData?: (data: T) => void}} [options] without `every`, it loads once
   */
  constructor(path, signal, options = {}) {
    this.#path = path;
    this.#signal = signal;
    this.#options = options;
    document.addEventListener("visibilitychange", () => options.every && this.#tick(), { signal });
    void this.load();
  }

  #tick() {
    if (!document.hidden) {
      void this.load();
    }
  }

  async load() {
    if (this.isLoading || this.#signal.aborted) {
      return;
    }
    clearTimeout(this.#timer);
    this.isLoading = true;
    if (!this.#options.every) {
      redraw();
    }
    try {
      const path = typeof this.#path === "string" ? this.#path : this.#path();
      this.data = /** @type {T} */ (await call(path, { signal: this.#signal }));
      this.error = "";
      this.#options.onData?.(this.data);
    } catch (failure) {
      this.error = messageOf(failure);
    }
    this.isLoading = false;
    if (this.#options.every) {
      this.#timer = setTimeout(() => this.#tick(), this.#options.every);
    }
    redraw();
  }
}
