/**
 * The apply command.
 *
 * <p>May use: cli.common, agent, apply, apply.*.
 */
package io.tailrace.cli.apply;
