/** Quantities in the words that the commands use. */

export const UNKNOWN = "–";

/** @param {number | null | undefined} millis */
export function duration(millis) {
  if (millis === null || millis === undefined) {
    return UNKNOWN;
  }
  const seconds = millis / 1000;
  if (seconds < 120) {
    return `${seconds < 10 ? seconds.toFixed(1) : Math.floor(seconds)} s`;
  }
  const minutes = Math.floor(seconds / 60);
  if (minutes < 120) {
    return `${minutes} min`;
  }
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${number(Math.floor(minutes / (24 * 60)))} d`;
}

/** @param {number | null | undefined} value */
export function number(value) {
  if (value === null || value === undefined) {
    return UNKNOWN;
  }
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${number(bytes / 1024 ** power)} ${units[power]}`;
}

/**
 * In UTC and with all of its digits, as the commands print it.
 * @param {string | null} iso
 */
export function moment(iso) {
  return iso ? iso.replace("T", " ").replace("Z", "") : UNKNOWN;
}

/**
 * A key's value as a user would type it.
 * @param {string} json
 */
export function typed(json) {
  return json.startsWith('"') && json.endsWith('"') ? String(JSON.parse(json)) : json;
}

/** @param {Column} column */
export function isKey(column) {
  return column.kind === "partition_key" || column.kind === "clustering";
}
