package io.tailrace.sink.iceberg.state;

import io.tailrace.sink.common.assignment.SetAsideRows;
import io.tailrace.sink.common.state.PositionRecord;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One task's part of a {@link TableState}. A partition that has no position is read from its start.
 *
 * @param replay empty while there is no table
 */
public record Checkpoint(String replay, Map<Integer, Position> positions, Map<Integer, SetAsideRows.Stored> setAside) {
    public static final Checkpoint NO_TABLE = new Checkpoint("", Map.of(), Map.of());

    public @Nullable PositionRecord recordOf(int partition) {
        Position position = positions.get(partition);
        return position == null ? null : position.in(replay);
    }
}
