/** Keeps {@code cdc_raw} from filling, by moving unread segments to a folder that Cassandra does not count. */
package io.tailrace.agent.spool;
