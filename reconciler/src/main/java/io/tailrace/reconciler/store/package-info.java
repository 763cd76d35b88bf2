/**
 * The store's interface, and the format of its keys and values.
 * <p>May use: core.*, events.*, support.*.
 */
package io.tailrace.reconciler.store;
