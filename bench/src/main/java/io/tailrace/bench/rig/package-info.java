/** The servers, workloads and contenders that the suites share. */
package io.tailrace.bench.rig;
