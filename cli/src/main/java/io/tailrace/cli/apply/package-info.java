/**
 * The apply command.
 *
 * <p>May use: cli.common, apply, apply.*.
 */
package io.tailrace.cli.apply;
