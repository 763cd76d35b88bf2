/**
 * The webhook sink: it posts row events to a URL as signed JSON.
 *
 * <p>May use: sink.common.*, support.*.
 */
package io.tailrace.sink.webhook;
