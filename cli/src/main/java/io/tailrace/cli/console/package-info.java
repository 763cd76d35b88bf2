/**
 * {@code tailrace console}.
 * <p>May use: cli.common, agent.*, console.*, support.*.
 */
package io.tailrace.cli.console;
