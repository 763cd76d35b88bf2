/**
 * {@code tailrace parked}, with list, replay and discard.
 * <p>May use: cli.common, agent.*, pipeline.*.
 */
package io.tailrace.cli.parked;
