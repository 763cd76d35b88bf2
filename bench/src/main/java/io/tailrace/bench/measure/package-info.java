/** Measures the time, CPU and memory of processes, and prints the figures. */
package io.tailrace.bench.measure;
