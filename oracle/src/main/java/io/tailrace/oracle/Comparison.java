package io.tailrace.oracle;

import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Checks <b>Convergent</b> on a sandbox: each sink that it has holds what SELECT returns. It reads whole tables into
 * memory, so it is for demos and tests.
 */
public final class Comparison {
    /** How long a match must last, so that a wrong change that is still on its way is seen. */
    public static final Duration STEADY = Duration.ofMillis(1500);

    private static final Duration INTERVAL = Duration.ofMillis(200);

    /** Asking Kafka what is set aside costs more than a read, and most differences pass by themselves. */
    private static final Duration BETWEEN_ASKING = Duration.ofSeconds(5);

    private final CqlSource source;
    private final Endpoints endpoints;
    private final List<SinkComparer> sinks;
    private final Predicate<TableContents.Name> filter;

    /** Of the tables with cdc = true that the filter accepts. */
    public Comparison(CqlSource source, Endpoints endpoints, Predicate<TableContents.Name> filter) {
        this.source = source;
        this.endpoints = endpoints;
        this.sinks = SinkComparer.all(endpoints);
        this.filter = filter;
    }

    /** One pair for each table and sink, table by table. */
    public List<TablePair> read() {
        return source.capturedTables().stream()
                .filter(filter)
                .sorted(Comparator.comparing(TableContents.Name::toString))
                .map(source::read)
                .flatMap(table -> sinks.stream().map(sink -> sink.compare(table)))
                .toList();
    }

    /**
     * Reads until all tables have been equal for the steady time, but for rows that are set aside, or one differs after the
     * timeout.
     */
    public List<TablePair> settle(Duration steady, Duration timeout) {
        Deadline end = Deadline.after(timeout);
        Deadline nextAsking = Deadline.after(BETWEEN_ASKING);
        Deadline steadyAt = null;
        while (true) {
            List<TablePair> tables = read();
            if (steadyAt != null || nextAsking.hasPassed()) {
                nextAsking = Deadline.after(BETWEEN_ASKING);
                tables = tables.stream().map(this::explain).toList();
            }
            boolean isEqual = tables.stream().allMatch(TablePair::isAccountedFor);
            steadyAt = isEqual ? Objects.requireNonNullElse(steadyAt, Deadline.after(steady)) : null;
            if (Objects.requireNonNullElse(steadyAt, end).hasPassed()) {
                return tables;
            }
            // Reading costs the servers time that a pipeline which is behind needs itself.
            long elapsed = timeout.toNanos() - end.remainingNanos();
            LockSupport.parkNanos(Math.max(INTERVAL.toNanos(), Math.min(STEADY.toNanos() / 2, elapsed / 4)));
        }
    }

    private TablePair explain(TablePair pair) {
        return pair.isEqual() || !pair.surplus().isEmpty() ? pair : SetAsideNotes.addTo(pair, endpoints);
    }

    public static Map<TableContents.Name, List<TablePair>> byTable(List<TablePair> pairs) {
        return pairs.stream()
                .collect(Collectors.groupingBy(pair -> pair.source().name(), LinkedHashMap::new, Collectors.toList()));
    }

    public static List<String> differences(List<TablePair> tables) {
        return tables.stream().flatMap(table -> table.differences().stream()).toList();
    }
}
