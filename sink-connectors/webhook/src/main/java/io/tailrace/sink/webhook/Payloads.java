package io.tailrace.sink.webhook;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.jspecify.annotations.Nullable;

/** The JSON that a receiver gets. */
final class Payloads {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    private Payloads() {}

    /** Throws {@link RejectedRowException} if the key or the row has no JSON. A before image that has none is left out. */
    static String event(SinkEvent event, @Nullable String cause, boolean withBefore) {
        ObjectNode json = JSON.objectNode()
                .put("op", event.isDelete() ? "d" : Objects.requireNonNullElse(event.detail("op"), "u"));
        ObjectNode key = json.putObject("key");
        List<String> names = event.keyNames();
        for (Field field : event.key().schema().fields()) {
            key.putRawValue(
                    names.get(field.index()),
                    new RawValue(
                            CanonicalJson.ofKeyPart(field.schema(), event.key().get(field))));
        }
        return json.putRawValue("before", new RawValue(withBefore ? before(event) : "null"))
                .putRawValue("after", new RawValue(event.isDelete() ? "null" : event.json()))
                .put("row_version", event.version())
                .put("cause", cause)
                .toString();
    }

    /** The event that corrects such a row must get through. */
    private static String before(SinkEvent event) {
        try {
            return event.before() == null ? "null" : event.beforeJson();
        } catch (RejectedRowException e) {
            return "null";
        }
    }

    /** @param last the event whose time the request gets, so that a retry has the same text */
    static String request(SinkEvent last, List<String> events) {
        Long millis = last.record().timestamp();
        ObjectNode json = JSON.objectNode()
                .put("type", "rows.changed")
                .put(
                        "timestamp",
                        Instant.ofEpochMilli(millis == null ? last.version() / 1000 : millis)
                                .toString());
        ArrayNode list = json.putObject("data")
                .put("keyspace", last.shape().table().keyspace())
                .put("table", last.shape().table().name())
                .putArray("events");
        events.forEach(event -> list.addRawValue(new RawValue(event)));
        return json.toString();
    }
}
