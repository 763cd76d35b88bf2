/**
 * {@code tailrace trace}.
 * <p>May use: cli.common, admin.*, core.*, pipeline.*, support.*, verifier.*.
 */
package io.tailrace.cli.trace;
