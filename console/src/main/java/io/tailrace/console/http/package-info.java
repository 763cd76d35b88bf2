/**
 * Serves the page and the API, and decides who may ask. It knows nothing of pipelines.
 * <p>May use: support.*.
 */
package io.tailrace.console.http;
