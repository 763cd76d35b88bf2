package io.tailrace.verifier.trace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tailrace.admin.tail.TableTail;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.SortKey;
import io.tailrace.events.ChangeEvent;
import io.tailrace.events.ChangeReader;
import io.tailrace.events.RowImage;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.support.errors.UnavailableException;
import io.tailrace.verifier.trace.RowTrace.Publisher;
import io.tailrace.verifier.trace.RowTrace.Write;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** The change events that bear on one row: its own, its partition's static columns, and the deletes that cover it. */
public final class RecentChangesOfRow {
    /** Of events, of which a write has one for each replica. */
    private static final int MOST = 90;

    private record Published(ChangeEvent event, String node) {}

    private final RowImage key;
    private final TopicSearch<Published> search;

    public RecentChangesOfRow(
            PipelineSettings settings, String topic, TableDefinition table, RowImage key, Duration timeout) {
        ChangeReader reader = new ChangeReader(settings.registry());
        this.key = key;
        this.search = TopicSearch.run(settings, topic, key.key(), MOST, timeout, record -> {
            ChangeEvent event = read(reader, record.value());
            if (event == null || !event.table().id().equals(table.id()) || !bearsOn(event.change(), table, key)) {
                return null;
            }
            GenericRecord envelope = requireNonNull(TableTail.decode(settings.registry(), record.value()));
            return new Published(event, String.valueOf(((GenericRecord) envelope.get("source")).get("node")));
        });
    }

    private static @Nullable ChangeEvent read(ChangeReader reader, byte @Nullable [] value) {
        try {
            return value == null ? null : reader.read(value);
        } catch (UnavailableException e) {
            throw e;
        } catch (RuntimeException noChangeEvent) {
            return null;
        }
    }

    static boolean bearsOn(Change change, TableDefinition table, RowImage key) {
        if (!change.key().raw().equals(key.key().raw())) {
            return false;
        }
        List<ByteString> clustering = key.clustering();
        if (change instanceof Change.RowChange write) {
            return !write.statics().isEmpty() || isOwn(write, table, key);
        }
        if (change instanceof Change.RangeDeletion range) {
            List<Column> order = table.columns(Column.Kind.CLUSTERING);
            ByteString place = clustering == null ? null : SortKey.ofClustering(order, clustering);
            return place != null && range.from(order).compareTo(place) <= 0 && place.compareTo(range.until(order)) < 0;
        }
        return true;
    }

    private static boolean isOwn(Change.RowChange write, TableDefinition table, RowImage key) {
        List<Column> order = table.columns(Column.Kind.CLUSTERING);
        List<ByteString> written = write.clustering();
        List<ByteString> wanted = key.clustering();
        return written != null
                && wanted != null
                && SortKey.ofClustering(order, written).equals(SortKey.ofClustering(order, wanted));
    }

    public boolean isComplete() {
        return search.isComplete();
    }

    /** The latest first. The replicas' copies of a change make one. */
    public List<Write> writes(RowValues values, Function<String, @Nullable String> addresses) {
        Map<List<Object>, List<Published>> alike = new LinkedHashMap<>();
        search.found()
                .forEach(each -> alike.computeIfAbsent(
                                List.of(each.event.change(), each.event.snapshot()), unused -> new ArrayList<>())
                        .add(each));
        return alike.values().stream()
                .sorted(Comparator.comparingLong((List<Published> copies) ->
                                copies.get(0).event.change().maxTimestamp())
                        .reversed())
                .map(copies -> write(copies, values, addresses))
                .toList();
    }

    private Write write(List<Published> copies, RowValues values, Function<String, @Nullable String> addresses) {
        ChangeEvent first = copies.get(copies.size() - 1).event;
        Change change = first.change();
        if (change instanceof Change.RowChange write && !isOwn(write, values.table(), key)) {
            change = new Change.RowChange(write.key(), null, Row.EMPTY, write.statics());
        }
        return new Write(
                Instant.EPOCH.plus(change.maxTimestamp(), ChronoUnit.MICROS).toString(),
                Long.toString(change.maxTimestamp()),
                Instant.ofEpochMilli(first.publishedAt()).toString(),
                ChangeWords.kind(change, first.snapshot()),
                ChangeWords.cells(change, first.table(), key, values),
                copies.stream()
                        .map(Published::node)
                        .distinct()
                        .map(node -> new Publisher(node, addresses.apply(node)))
                        .sorted(Comparator.comparing(node -> requireNonNullElse(node.address(), node.id())))
                        .toList());
    }
}
