package io.tailrace.sink.iceberg.commit;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.iceberg.files.NewFiles;
import io.tailrace.sink.iceberg.files.RowPlace;
import io.tailrace.sink.iceberg.index.KeyChanges;
import io.tailrace.sink.iceberg.layout.FieldLayout;
import io.tailrace.sink.iceberg.layout.RowAssembler;
import io.tailrace.sink.iceberg.layout.TableEvolver;
import io.tailrace.sink.iceberg.values.Cells;
import io.tailrace.sink.iceberg.values.KeyEncoder;
import io.tailrace.sink.iceberg.values.KeyHash;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One table's events since its last commit. The rows go straight to data files, and only their keys stay in memory. */
public final class PendingRows {
    final KeyChanges changes = new KeyChanges();
    final NewFiles files;

    /** By the number of a new file, its rows that a later event has replaced. */
    final Map<Integer, RoaringBitmap> superseded = new HashMap<>();

    /** In a history, the version up to which each of these keys is to go. */
    final Map<KeyHash, Long> forgotten = new HashMap<>();

    /** What the rows were written for. More than one of either means that the table was replaced meanwhile. */
    final Set<String> tableIds = new HashSet<>();

    final Set<String> keyIds = new HashSet<>();
    final long begunAt;

    private final TableEvolver evolver;
    private final boolean isHistory;
    private final IdentityHashMap<RowShape, Map<Integer, Optional<RowAssembler>>> encoders = new IdentityHashMap<>();
    private @Nullable FieldLayout layout;

    public PendingRows(TableEvolver evolver, boolean isHistory, NewFiles files, long now) {
        this.evolver = evolver;
        this.isHistory = isHistory;
        this.files = files;
        this.begunAt = now;
    }

    /** As {@link TargetWriter#write}. After any failure, it must not be committed. */
    public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        KeyEncoder keys = new KeyEncoder(events.get(0).key().schema());
        for (SinkEvent event : events) {
            Cells key = null;
            try {
                key = keys.encode(event);
                write(event, key);
            } catch (RejectedRowException e) {
                // A key that the table cannot hold has no row there to delete.
                if (key != null || !event.isDelete()) {
                    rejected.accept(event, String.valueOf(e.getMessage()));
                }
            }
        }
    }

    private void write(SinkEvent event, Cells key) {
        RowAssembler encoder = encoderOf(event, key.get(key.size() - 1, String.class) != null);
        if (encoder == null) {
            return;
        }
        KeyHash hash = KeyHash.of(key);
        if (!isHistory) {
            long earlier =
                    changes.put(hash, event.isDelete() ? KeyChanges.DELETED : files.write(encoder.encode(event, key)));
            if (earlier > 0) {
                superseded
                        .computeIfAbsent(RowPlace.file(earlier), file -> new RoaringBitmap())
                        .add(RowPlace.position(earlier));
            }
        } else if (event.forgets()) {
            forgotten.merge(hash, event.version(), Math::max);
        } else if (!event.isUnselected() && changes.get(hash.at(event.version())) == KeyChanges.ABSENT) {
            changes.put(hash.at(event.version()), files.write(encoder.encode(event, key)));
        }
    }

    /** Asks the table once for each kind of event. */
    private @Nullable RowAssembler encoderOf(SinkEvent event, boolean isSpelt) {
        Optional<RowAssembler> known =
                encoders.getOrDefault(event.shape(), Map.of()).get(variantOf(event, isSpelt));
        if (known != null) {
            return known.orElse(null);
        }
        TableEvolver.Fit fit = evolver.fit(event, isSpelt);
        if (layout == null || !layout.isLike(fit.layout())) {
            encoders.clear();
            layout = fit.layout();
            tableIds.add(layout.table().uuid());
            keyIds.add(layout.keyId());
            files.use(fit.table());
        }
        encoders.computeIfAbsent(event.shape(), shape -> new HashMap<>())
                .put(variantOf(event, isSpelt), Optional.ofNullable(fit.encoder()));
        return fit.encoder();
    }

    private int variantOf(SinkEvent event, boolean isSpelt) {
        return 2 * (layout == null ? 0 : layout.exclusionsBefore(event.version())) + (isSpelt ? 1 : 0);
    }

    public int keys() {
        return changes.size() + forgotten.size();
    }

    public long openBytes() {
        return files.openBytes();
    }

    /** Frees the files' buffers. Later rows go to new files. */
    public void finishFiles() {
        files.freeBuffers();
    }
}
