package io.tailrace.pipeline.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.pipeline.topics.VersionedJson;

/**
 * The sum of the heartbeats, which the first reconciler task sends to all. Times are in milliseconds.
 *
 * @param heardAt when the latest heartbeat was sent
 * @param until Kafka has all that the running nodes logged before this time. It never falls, and is 0 until it is known
 */
public record Progress(long heardAt, long until, RecentWrites written) implements ControlRecord {
    public static final Progress NONE = new Progress(0, 0, RecentWrites.UNKNOWN);

    static final String KIND = "progress";

    static Progress of(JsonNode json) {
        return new Progress(
                json.required("heard_at_ms").asLong(), json.required("until_ms").asLong(), RecentWrites.in(json));
    }

    @Override
    public String key() {
        return KIND;
    }

    @Override
    public byte[] value() {
        ObjectNode json = VersionedJson.object()
                .put("kind", KIND)
                .put("heard_at_ms", heardAt)
                .put("until_ms", until);
        written.write(json);
        return VersionedJson.bytes(json);
    }
}
