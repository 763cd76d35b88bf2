package io.tailrace.sink.postgres.settings;

import io.tailrace.sink.common.rows.SinkEvent;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A column of the sink's own, which tells of the event and not of the row. */
public enum EventColumn {
    DELETED("__deleted", "boolean NOT NULL DEFAULT false"),
    OPERATION("__op", "text"),
    CAUSE("__cause", "text"),
    /** Not a timestamptz, since a client may give a write any number as its time. */
    WRITE_TIME("__ts_us", "bigint");

    /** In a history, the cause of a row that stands in for a version which does not fit. */
    public static final String SET_ASIDE = "set-aside";

    public final String column;
    public final String definition;

    EventColumn(String column, String definition) {
        this.column = column;
        this.definition = definition;
    }

    public @Nullable String of(SinkEvent event) {
        return switch (this) {
            case DELETED -> Boolean.toString(event.isDelete());
            case OPERATION -> event.isDelete() ? "d" : Objects.requireNonNullElse(event.detail("op"), "u");
            case CAUSE -> event.detail("cause");
            case WRITE_TIME -> event.detail("ts_us");
        };
    }
}
