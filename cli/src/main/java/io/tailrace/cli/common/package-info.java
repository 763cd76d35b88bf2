/**
 * The options and the output that commands share.
 * <p>May use: agent.*, core.*, pipeline.*, reconciler.*, support.*.
 */
package io.tailrace.cli.common;
