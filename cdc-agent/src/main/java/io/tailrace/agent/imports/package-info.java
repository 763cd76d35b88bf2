/** Notices data that reached a table outside the commit log, as by {@code nodetool import}, and requests a resync. */
package io.tailrace.agent.imports;
