/**
 * {@code tailrace wait}.
 *
 * <p>May use: cli.common, admin.*, core.*, pipeline.*, support.*.
 */
package io.tailrace.cli.wait;
