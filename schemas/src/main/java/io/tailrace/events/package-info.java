/**
 * Change events and row events, with their readers and writers.
 * <p>May use: events.encoding, registry, core.*.
 */
package io.tailrace.events;
