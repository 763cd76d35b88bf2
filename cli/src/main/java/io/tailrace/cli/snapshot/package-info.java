/**
 * {@code tailrace snapshot}.
 * <p>May use: cli.common, admin.*, core.*, support.errors.
 */
package io.tailrace.cli.snapshot;
