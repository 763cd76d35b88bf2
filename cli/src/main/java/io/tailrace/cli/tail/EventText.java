package io.tailrace.cli.tail;

import io.tailrace.admin.tail.EventJson;
import io.tailrace.admin.tail.TableTail;
import io.tailrace.cli.common.TextColumns;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.generic.GenericRecord;

/** Events for people to read. Values are JSON, with the columns' real names. */
public final class EventText {
    private EventText() {}

    static String json(TableTail.Event event) {
        return "{\"partition\": " + event.raw().partition() + ", \"offset\": "
                + event.raw().offset() + ", \"key\": " + EventJson.json(event.key()) + ", \"value\": "
                + EventJson.json(event.value())
                + "}";
    }

    /** An event's main fields. A change event's are without the many that are null. */
    public static List<String> lines(TableTail.Event event, boolean isChange) {
        GenericRecord value = event.value();
        if (value == null) {
            return List.of("tombstone", "  key    " + EventJson.json(event.key()));
        }
        GenericRecord source = (GenericRecord) value.get("source");
        List<String> lines = new ArrayList<>();
        lines.add("op=" + value.get("op")
                + (isChange
                        ? " scope=" + value.get("scope") + " ts_us=" + source.get("ts_us") + " node="
                                + source.get("node")
                        : " cause=" + source.get("cause") + " row_version=" + source.get("row_version")));
        for (String part : isChange ? List.of("marker", "deletion", "after") : List.of("before", "after")) {
            if (!isChange || value.get(part) != null) {
                String json = EventJson.json(value.getSchema().getField(part).schema(), value.get(part), !isChange);
                lines.add("  " + TextColumns.pad(part, isChange ? 8 : 6) + " " + json);
            }
        }
        return lines;
    }
}
