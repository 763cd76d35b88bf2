/**
 * Follows the segments in {@code cdc_raw} and the spool, stores how far they are published, and notices lost ones.
 * <p>May use: pipeline.control, agent.commitlog.segment, agent.disk, support.*.
 */
package io.tailrace.agent.commitlog;
