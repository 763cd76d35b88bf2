/**
 * Measures the time, CPU and memory of processes, and prints the figures.
 * <p>May use: support.*.
 */
package io.tailrace.bench.measure;
