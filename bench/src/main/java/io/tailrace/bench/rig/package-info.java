/**
 * The servers, workloads and contenders that the suites share.
 * <p>May use: bench.measure, pipeline.*, sandbox.*, support.*.
 */
package io.tailrace.bench.rig;
