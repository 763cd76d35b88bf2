package io.tailrace.pipeline.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * What an agent's heartbeat tells operators of its node. Nothing in the merge depends on it.
 *
 * @param address where the agent reaches the node
 * @param lastChangeMs when the agent last published a change, in milliseconds; 0 if it has not since its start
 * @param cdcRawLimitBytes the node's {@code cdc_total_space}, in bytes
 * @param cdcBlockWrites whether a full {@code cdc_raw} refuses writes, and does not lose them
 * @param cdcOnRepairEnabled whether streamed data passes through the commit log
 * @param hiddenMs how long a write may stay unreadable in the commit log; 0 when the agent reads ahead
 * @param logBytesPerSecond how fast the node has lately written its commit log; 0 if that is not known
 */
public record NodeFacts(
        String address,
        long lastChangeMs,
        long cdcRawBytes,
        long cdcRawLimitBytes,
        long spoolBytes,
        boolean cdcEnabled,
        boolean cdcBlockWrites,
        boolean cdcOnRepairEnabled,
        long hiddenMs,
        long logBytesPerSecond) {

    static NodeFacts of(JsonNode json) {
        return new NodeFacts(
                json.path("address").asText(),
                json.path("last_change_ms").asLong(),
                json.path("cdc_raw_bytes").asLong(),
                json.path("cdc_raw_limit_bytes").asLong(),
                json.path("spool_bytes").asLong(),
                json.path("cdc_enabled").asBoolean(true),
                json.path("cdc_block_writes").asBoolean(true),
                json.path("cdc_on_repair_enabled").asBoolean(true),
                json.path("hidden_ms").asLong(),
                json.path("log_bytes_per_second").asLong());
    }

    void write(ObjectNode json) {
        json.put("address", address)
                .put("last_change_ms", lastChangeMs)
                .put("cdc_raw_bytes", cdcRawBytes)
                .put("cdc_raw_limit_bytes", cdcRawLimitBytes)
                .put("spool_bytes", spoolBytes)
                .put("cdc_enabled", cdcEnabled)
                .put("cdc_block_writes", cdcBlockWrites)
                .put("cdc_on_repair_enabled", cdcOnRepairEnabled)
                .put("hidden_ms", hiddenMs)
                .put("log_bytes_per_second", logBytesPerSecond);
    }

    /** From 0 to 1, or a little more. */
    public double cdcRawUse() {
        return cdcRawLimitBytes <= 0 ? 0 : (double) cdcRawBytes / cdcRawLimitBytes;
    }
}
