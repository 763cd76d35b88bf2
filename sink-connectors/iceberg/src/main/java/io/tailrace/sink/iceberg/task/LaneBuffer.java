package io.tailrace.sink.iceberg.task;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.iceberg.catalog.IcebergFailures;
import io.tailrace.sink.iceberg.commit.PendingRows;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Holds a table's {@link PendingRows} between the writers' threads, which add to them, and the task's, which takes them. */
final class LaneBuffer {
    private @Nullable Supplier<PendingRows> maker;
    private @Nullable PendingRows rows;
    private volatile String failure = "";
    private volatile int keys;
    private volatile long openBytes;

    synchronized void open(Supplier<PendingRows> newRows) {
        maker = newRows;
        failure = "";
    }

    /** Does nothing once it is closed: the task then reads those events again, or another does. */
    synchronized void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        if (maker != null && failure.isEmpty()) {
            rows = rows != null ? rows : maker.get();
            use(pending -> pending.write(events, rejected));
        }
    }

    synchronized void finishFiles() {
        use(PendingRows::finishFiles);
    }

    private void use(Consumer<PendingRows> work) {
        try {
            if (rows != null) {
                work.accept(rows);
                keys = rows.keys();
                openBytes = rows.openBytes();
            }
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(LaneBuffer.class).debug("Cannot write rows", e);
            failure = IcebergFailures.describe(e);
        }
    }

    /** Null if there are none. */
    synchronized @Nullable PendingRows take() {
        PendingRows taken = rows;
        rows = null;
        keys = 0;
        openBytes = 0;
        return taken;
    }

    /** Returns the rows that it had. */
    synchronized @Nullable PendingRows close() {
        maker = null;
        return take();
    }

    /** Why events have been lost from it, so that it must not be committed; empty if none has. */
    String failure() {
        return failure;
    }

    int keys() {
        return keys;
    }

    long openBytes() {
        return openBytes;
    }
}
