package io.tailrace.smt;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A change event as a flat row. It has the key and the columns that were written, so a null is a written null.
 *
 * @param columns empty if the event is not about one row at all
 * @param leftOut what the event says and the columns do not
 */
record ChangeEventCells(Map<String, ConnectData> columns, List<String> leftOut) {
    static boolean isChangeEvent(ConnectData envelope) {
        return envelope.has("scope") && !envelope.has("before");
    }

    static ChangeEventCells of(ConnectData envelope, ConnectData key) {
        String scope = envelope.text("scope");
        if (scope.equals("range")) {
            return none("a range delete");
        }
        if (scope.equals("partition") && !namesOneRow(key)) {
            return none("a partition delete");
        }
        Map<String, ConnectData> cells = envelope.get("after").fields();
        cells.values().removeIf(ConnectData::isNull);
        boolean writes =
                !envelope.get("marker").isNull() || cells.values().stream().anyMatch(ChangeEventCells::isWritten);
        if (writes && !envelope.get("deletion").isNull()) {
            return none("a delete and a write in one batch");
        }
        ChangeEventCells flat = new ChangeEventCells(new LinkedHashMap<>(), new ArrayList<>());
        cells.forEach((name, cell) -> {
            if (cell.get("shards").value() instanceof List<?> shards && !shards.isEmpty()) {
                flat.leftOut().add("an update of the counter " + name);
            } else if (cell.has("elements") && cell.get("timestamp").isNull()) {
                // With no tombstone over the old elements, the value holds only the new ones.
                flat.leftOut().add("a change to a part of " + name);
            } else {
                flat.columns().put(name, cell.get("value"));
            }
        });
        return flat;
    }

    private static ChangeEventCells none(String what) {
        return new ChangeEventCells(Map.of(), List.of(what));
    }

    /** A partition's key has nulls for the clustering columns, if the table has any. */
    private static boolean namesOneRow(ConnectData key) {
        return key.hasFields() && key.fields().values().stream().noneMatch(ConnectData::isNull);
    }

    /** Key columns have cells too, but no timestamps. */
    private static boolean isWritten(ConnectData cell) {
        return !cell.get("timestamp").isNull() || cell.has("elements") || cell.has("shards");
    }
}
