/**
 * One comparison with a peer in each class.
 * <p>May use: bench.measure, bench.rig, pipeline.*, sandbox.*.
 */
package io.tailrace.bench.suites;
