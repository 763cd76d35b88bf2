package io.tailrace.sink.common.erasure;

import io.tailrace.sink.common.erasure.ExclusionRecord.Exclusion;
import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.rows.SourceTable;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.BackgroundJobs;
import io.tailrace.sink.common.spi.ErasingStore;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.state.TopicRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * A row that is kept after its delete gets no further event. So the first event that names a column as excluded has that
 * column erased from all earlier rows, and earlier events that come again are written without it.
 *
 * <p>The table waits until the rows are erased. That event is thus not committed before, and any task can start over.
 */
public final class ErasingWriter implements TargetWriter {
    private final TargetWriter writer;
    private final Supplier<ErasingStore> stores;
    private final ErasingStore store;
    private final BackgroundJobs passes = new BackgroundJobs();

    private ErasingWriter(TargetWriter writer, Supplier<ErasingStore> stores) {
        this.writer = writer;
        this.stores = stores;
        store = stores.get();
    }

    /** The writer itself for a plain mirror, each of whose rows loses the column by an event of its own. */
    public static TargetWriter around(TargetWriter writer, SinkSettings settings, Supplier<ErasingStore> stores) {
        return settings.passesDeletes() ? writer : new ErasingWriter(writer, stores);
    }

    @Override
    public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        String place = store.placeOf(events);
        if (place == null) {
            writer.write(events, rejected);
            return;
        }
        while (true) {
            ExclusionRecord known = update(store, place, stored -> stored.after(events));
            if (isErased(events.get(0).shape().table(), place, known)) {
                writeWithout(known, events, rejected);
                // Another task's pass may have gone by while these rows were on their way.
                if (known.equals(update(store, place, stored -> stored))) {
                    return;
                }
            }
        }
    }

    /** If not, it waits for a pass, after which the record is to be read again. */
    private boolean isErased(SourceTable table, String place, ExclusionRecord known) {
        // A place that was restored alone may have the values again.
        String incarnation = known.columns().isEmpty() ? null : store.incarnation(place);
        Set<String> names = incarnation == null ? Set.of() : known.nextToErase(incarnation);
        if (incarnation == null || names.isEmpty()) {
            passes.forget(place);
            return true;
        }
        long upTo = Objects.requireNonNull(known.columns().get(names.iterator().next()))
                .upTo();
        passes.await(
                place,
                "The excluded columns " + new TreeSet<>(names) + " are being erased from the rows of " + table
                        + ". The table resumes after that.",
                () -> erase(place, names, upTo, incarnation));
        return false;
    }

    private void erase(String place, Set<String> names, long upTo, String incarnation) {
        AtomicLong returnedAt = new AtomicLong();
        try (ErasingStore own = stores.get()) {
            own.erase(place, names, version -> {
                if (Thread.currentThread().isInterrupted()) {
                    throw new CancellationException();
                }
                returnedAt.accumulateAndGet(version > upTo ? version : 0, Math::max);
                return version <= upTo;
            });
            update(own, place, stored -> stored.afterPass(names, new Exclusion(upTo, incarnation, returnedAt.get())));
        }
    }

    private void writeWithout(ExclusionRecord known, List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        if (known.columns().isEmpty()) {
            writer.write(events, rejected);
            return;
        }
        IdentityHashMap<SinkEvent, SinkEvent> originals = new IdentityHashMap<>();
        List<SinkEvent> written = new ArrayList<>();
        // Writers group events by the identity of their shapes. How many columns are left tells which they are.
        IdentityHashMap<RowShape, Map<Integer, RowShape>> shapes = new IdentityHashMap<>();
        for (SinkEvent event : events) {
            RowShape shape = event.shape();
            List<SourceColumn> values = shape.values().stream()
                    .filter(column -> !known.excludes(column, event.version()))
                    .toList();
            RowShape narrowed = shapes.computeIfAbsent(shape, unused -> new HashMap<>())
                    .computeIfAbsent(values.size(), size -> shape.withValues(values));
            SinkEvent copy = event.withShape(narrowed);
            originals.put(copy, event);
            written.add(copy);
        }
        writer.write(written, (event, reason) -> rejected.accept(Objects.requireNonNull(originals.get(event)), reason));
    }

    private static ExclusionRecord update(ErasingStore store, String place, UnaryOperator<ExclusionRecord> change) {
        String key = "excluded:" + Hashes.name(place);
        while (true) {
            String text = store.read(List.of(key)).get(key);
            ExclusionRecord stored = Objects.requireNonNullElse(
                    TopicRecords.parse(text, ExclusionRecord.class), new ExclusionRecord(Map.of()));
            ExclusionRecord changed = change.apply(stored);
            if (changed.equals(stored) || store.replace(key, text, TopicRecords.format(changed))) {
                return changed;
            }
        }
    }

    @Override
    public void close() {
        passes.close();
        store.close();
        writer.close();
    }
}
