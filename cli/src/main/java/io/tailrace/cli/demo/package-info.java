/**
 * {@code tailrace demo}: plays a CQL file on a temporary sandbox, and shows what each statement does.
 * <p>May use: cli.common, cli.tail, admin.*, agent.*, core.*, oracle.*, pipeline.*, sandbox.*, support.*.
 */
package io.tailrace.cli.demo;
