/** Follows the segments in {@code cdc_raw} and the spool, stores how far they are published, and notices lost ones. */
package io.tailrace.agent.commitlog;
