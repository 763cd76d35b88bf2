/**
 * {@code tailrace snapshot}.
 * <p>May use: cli.common, admin.*, core.*.
 */
package io.tailrace.cli.snapshot;
