package io.tailrace.sink.common.spi;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a task needs of its target to heal it: records of its own beside the rows, and a way to tell that a table was
 * replaced, to list its rows and to remove some.
 *
 * <p>It has a connection of its own, made on first use, and one thread uses it at a time. Each method has a deadline,
 * and throws {@link TargetUnavailableException} if the whole target is unavailable or refuses the records, and
 * {@link TableBlockedException} if only the place at hand does. <b>It never connects again in silence:</b> a broken
 * connection is thrown once, because the server may have come back without its last writes.
 *
 * <p>A <i>place</i> is a text that names where one table's rows go, such as a table or an index. It is stored, and must be
 * enough, with the settings, to find those rows. An <i>address</i> is a text that tells a row from the others of its place.
 */
public interface TargetStore extends WatermarkStore {
    /** A row as a scan found it. */
    record Row(String address, long version) {}

    /** Asks nothing of the target. Throws {@code RejectedRowException} if the event can have none. */
    String placeOf(SinkEvent event);

    /** That of the events of one write. Null if the writer is going to reject them all. */
    default @Nullable String placeOf(List<SinkEvent> events) {
        for (SinkEvent event : events) {
            try {
                return placeOf(event);
            } catch (RejectedRowException e) {
                // Its key may be all that is wrong.
            }
        }
        return null;
    }

    /**
     * A text that stays the same while rows are written, and changes whenever the place may have lost rows, or parts of
     * them, while the records stayed: it was dropped, emptied, restored alone, or made anew by the sink itself. Any change
     * starts a replay, but for that from null to a first text. Asked every few seconds, so it is cheap, and waits for no lock.
     *
     * @return null if there is no such place
     */
    @Nullable
    String incarnation(String place);

    /** Whether a row that the topic lacks must go. False for a history, and wherever else deleted rows are kept. */
    boolean isMirror();

    /** False only if {@link #scan} would find nothing, which spares a first fill its sweep. True if it is costly to tell. */
    boolean mayHoldRows(String place);

    /**
     * The addresses of the events' rows, in any order, <b>exactly as {@link #scan} spells them</b>: a row whose address is
     * missing here is removed. Called in a replay, after the events were written, for a batch of one place with no deletes.
     * It may ask the target, and leaves out an event whose key the place cannot hold.
     */
    List<String> addresses(String place, List<SinkEvent> events);

    /**
     * Hands over, a page at a time, the rows that a sink wrote there: never the user's own, or another table's. A row that
     * is there and unchanged throughout comes at least once. The consumer may take minutes, may throw, and may call the
     * other methods.
     */
    void scan(String place, Consumer<List<Row>> pages);

    /** Removes each row if it still has that version. An event of the same version can write it again. */
    void remove(String place, List<Row> rows);
}
