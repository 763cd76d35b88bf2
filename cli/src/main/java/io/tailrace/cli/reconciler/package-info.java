/**
 * {@code tailrace reconciler}.
 * <p>May use: reconciler.*.
 */
package io.tailrace.cli.reconciler;
