/**
 * The base classes of every sink's connector and task. Batching, retries, positions, replay and isolation lie in the
 * subpackages: a sink only implements the interfaces in {@code spi}.
 */
package io.tailrace.sink.common;
