package io.tailrace.sink.common.spi;

import io.tailrace.sink.common.rows.SinkEvent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads back what a sink has written, under the sink's own settings. It changes no row, connects on first use, and
 * throws {@link TargetUnavailableException} or Connect's {@code ConnectException}. One thread uses it at a time.
 *
 * <p>An <i>address</i> is a text by which the target tells a row from the others of its table. An <i>example</i> is any
 * event of the table, which stands for its names and types.
 */
public interface TargetReader extends AutoCloseable {

    /** What the target holds under the key of each event, in order. The events are of one table and one shape. */
    List<RowComparison> compare(List<SinkEvent> events);

    /** The values of a row that {@link #compare} has found, as JSON by CQL name. None if the row has gone, or the target cannot tell. */
    default Map<String, String> values(SinkEvent event) {
        return Map.of();
    }

    /**
     * Hands over the addresses of the table's rows, a page at a time. A row that is there and unchanged throughout comes
     * at least once. The consumer may take long, and may call the other methods.
     */
    void scan(SinkEvent example, Consumer<List<String>> addresses);

    /**
     * The key at an address, in the form of {@link SinkEvent#keyParts}. Empty if the row has gone.
     *
     * @throws IllegalArgumentException if the sink would never make that address
     */
    Optional<List<@Nullable String>> keyAt(SinkEvent example, String address);

    /** Whether writing the event would reach the address from which its key was read. */
    boolean reaches(SinkEvent event, String address);

    @Override
    void close();
}
