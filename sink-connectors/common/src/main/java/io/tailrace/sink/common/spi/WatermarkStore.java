package io.tailrace.sink.common.spi;

import io.tailrace.core.tables.TableName;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a sink tells the readers of its target how far each table is complete, and where its tasks agree on that. It connects,
 * fails and is used as a {@link TargetStore} is.
 */
public interface WatermarkStore extends AutoCloseable {
    /**
     * One table's watermark in this connector's copy.
     *
     * @param places where its rows are; none before the first row
     * @param time null while the copy is being built, and no earlier watermark may stay
     * @param isFirst whether the task has just checked the copy. If not, the target must still have the last watermark
     */
    record TableMark(
            TableName table, Set<String> places, @Nullable Instant time, boolean isFirst) {}

    /**
     * The values of those keys that have one, as last written by any task. Records are as durable as rows, and a backup of
     * the whole target has both. A key is up to 200 characters of {@code [A-Za-z0-9._:-]}, and a value up to 1 MB of ASCII.
     */
    Map<String, String> read(Collection<String> keys);

    /**
     * Atomically, and only if the record is as expected. Null stands for no record.
     *
     * @return whether it was
     */
    boolean replace(String key, @Nullable String expected, @Nullable String value);

    /**
     * Stores the watermarks, and lowers none. It throws {@link TableBlockedException} if the sink may not, and rows can still be
     * written.
     *
     * @return false if it found that the target has lost one, or the rows under it, and so did not advance that one
     */
    boolean put(List<TableMark> marks);

    @Override
    void close();
}
