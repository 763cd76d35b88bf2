package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.RowSinkTask;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.TargetWriter;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.connect.sink.SinkTask;

/** A target in memory, into which a test injects faults. Its places are the tables' names. */
final class MemoryTarget implements TargetWriter, TargetStore {
    /** @param json null for a delete that is remembered */
    private record Cell(long version, String json) {}

    record Backup(
            Map<String, String> records, Map<String, Map<String, Cell>> tables, Map<String, String> incarnations) {}

    final Set<String> blocked = ConcurrentHashMap.newKeySet();
    volatile Predicate<String> refuses = json -> false;
    volatile BooleanSupplier isAway = () -> false;
    volatile Runnable beforeLookingForRows = () -> {};
    volatile long writes;
    private Backup now = new Backup(new HashMap<>(), new HashMap<>(), new HashMap<>());

    SinkTask newTask() {
        return new RowSinkTask<>() {
            @Override
            protected SinkSettings settings(Map<String, String> settings) {
                return new SinkSettings(SinkSettings.shared(), settings);
            }

            @Override
            protected TargetWriter newWriter(SinkSettings settings) {
                return MemoryTarget.this;
            }

            @Override
            protected TargetStore newStore(SinkSettings settings) {
                return MemoryTarget.this;
            }
        };
    }

    synchronized List<String> rows(String place) {
        return cells(place).values().stream()
                .map(Cell::json)
                .filter(Objects::nonNull)
                .toList();
    }

    synchronized String watermark(String table) {
        return now.records().get("watermark:" + table);
    }

    synchronized Set<String> keys() {
        return Set.copyOf(now.records().keySet());
    }

    synchronized void create(String place) {
        now.incarnations().putIfAbsent(place, UUID.randomUUID().toString());
        now.tables().putIfAbsent(place, new HashMap<>());
    }

    synchronized void drop(String place) {
        now.tables().remove(place);
        now.incarnations().remove(place);
    }

    synchronized Backup backUp() {
        return copy(now);
    }

    synchronized void restore(Backup backup) {
        now = copy(backup);
    }

    synchronized void restoreTable(Backup backup, String place) {
        now.tables().put(place, new HashMap<>(backup.tables().get(place)));
        now.incarnations().put(place, UUID.randomUUID().toString());
    }

    private static Backup copy(Backup state) {
        Map<String, Map<String, Cell>> tables = new HashMap<>();
        state.tables().forEach((place, cells) -> tables.put(place, new HashMap<>(cells)));
        return new Backup(new HashMap<>(state.records()), tables, new HashMap<>(state.incarnations()));
    }

    private Map<String, Cell> cells(String place) {
        return now.tables().getOrDefault(place, new HashMap<>());
    }

    private void reach(String place) {
        if (isAway.getAsBoolean()) {
            throw new TargetUnavailableException("The target is away.");
        }
        if (blocked.contains(place)) {
            throw new TableBlockedException(place + " is locked.");
        }
    }

    @Override
    public synchronized void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        String place = events.get(0).shape().table().toString();
        reach(place);
        create(place);
        Map<String, Cell> cells = cells(place);
        for (SinkEvent event : events) {
            writes++;
            try {
                Cell cell = new Cell(event.version(), event.isDelete() ? null : event.json());
                if (cell.json() != null && refuses.test(cell.json())) {
                    throw new RejectedRowException("a constraint refuses it.");
                }
                cells.merge(
                        event.keyParts().toString(),
                        cell,
                        (held, next) -> held.version() > next.version() ? held : next);
            } catch (RejectedRowException e) {
                rejected.accept(event, e.getMessage());
            }
        }
    }

    @Override
    public synchronized Map<String, String> read(Collection<String> keys) {
        reach("");
        return keys.stream()
                .filter(now.records()::containsKey)
                .collect(Collectors.toMap(key -> key, now.records()::get));
    }

    @Override
    public synchronized boolean replace(String key, String expected, String value) {
        reach("");
        boolean matches = Objects.equals(now.records().get(key), expected);
        now.records().compute(key, (unused, held) -> matches ? value : held);
        return matches;
    }

    @Override
    public synchronized boolean put(List<TableMark> marks) {
        reach("");
        marks.forEach(mark ->
                now.records().compute("watermark:" + mark.table(), (key, held) -> Objects.toString(mark.time(), null)));
        return true;
    }

    @Override
    public String placeOf(SinkEvent event) {
        return event.keyParts().isEmpty() ? "" : event.shape().table().toString();
    }

    @Override
    public synchronized String incarnation(String place) {
        return now.incarnations().get(place);
    }

    @Override
    public boolean isMirror() {
        return true;
    }

    @Override
    public boolean mayHoldRows(String place) {
        beforeLookingForRows.run();
        return !rows(place).isEmpty();
    }

    @Override
    public List<String> addresses(String place, List<SinkEvent> events) {
        return events.stream().map(event -> event.keyParts().toString()).toList();
    }

    @Override
    public void scan(String place, Consumer<List<Row>> pages) {
        pages.accept(page(place));
    }

    private synchronized List<Row> page(String place) {
        reach(place);
        return cells(place).entrySet().stream()
                .filter(cell -> cell.getValue().json() != null)
                .map(cell -> new Row(cell.getKey(), cell.getValue().version()))
                .toList();
    }

    @Override
    public synchronized void remove(String place, List<Row> rows) {
        reach(place);
        rows.forEach(row -> cells(place)
                .computeIfPresent(row.address(), (address, held) -> held.version() == row.version() ? null : held));
    }

    @Override
    public void close() {}
}
