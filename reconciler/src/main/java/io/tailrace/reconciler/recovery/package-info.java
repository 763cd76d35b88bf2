/**
 * Keeps {@code state.dir} a true copy of the changelog, and replaces state that turns out to be damaged.
 * <p>May use: reconciler.store, core.*, support.*.
 */
package io.tailrace.reconciler.recovery;
