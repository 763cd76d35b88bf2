/**
 * The base classes of every sink's connector and task. Batching, retries, positions, replay and isolation lie in the
 * subpackages: a sink only implements the interfaces in {@code spi}.
 * <p>May use: sink.common.healing,  sink.common.settings, sink.common.spi, sink.common.task.
 */
package io.tailrace.sink.common;
