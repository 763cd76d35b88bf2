package io.tailrace.sink.iceberg.state;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.tailrace.sink.common.state.PositionRecord;

/** A {@link PositionRecord} in a form that is short, since every snapshot has one for each partition. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"offset", "reached", "reachedAt", "missed", "round", "setAside"})
public record Position(long offset, long reached, long reachedAt, boolean missed, int round, long setAside) {
    public static Position of(PositionRecord full) {
        return new Position(
                full.offset(), full.reached(), full.reachedAt(), full.missed(), full.round(), full.setAside());
    }

    public PositionRecord in(String replay) {
        return new PositionRecord(replay, offset, reached, reachedAt, missed, round, 0, setAside);
    }

    public boolean hasMetEveryRow() {
        return round >= 0;
    }
}
