package io.tailrace.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.cql.Row;
import io.tailrace.it.RowHistory;
import io.tailrace.it.Stack;
import io.tailrace.it.TopicReader;
import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.TablePair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What must hold once the faults are over and the writes have stopped. */
final class Audit {
    private static final int SHOWN = 20;

    private final List<String> tables = new ArrayList<>();
    private final Set<String> sinks = new LinkedHashSet<>();
    private final Set<String> founders;
    private int rows;
    private int rowEvents;

    /** @param founders the host ids of the nodes before any fault */
    Audit(Set<String> founders) {
        this.founders = founders;
    }

    /** <b>Convergent.</b> The pipeline has caught up, so one match is enough. */
    void sinksEqualSelect() {
        List<TablePair> pairs = new Comparison(
                        Stack.source(), Stack.endpoints(), table -> Workload.isOurs(table.keyspace()))
                .settle(Duration.ZERO, Duration.ofSeconds(90));
        Comparison.byTable(pairs).forEach((table, copies) -> {
            tables.add(table.toString());
            rows += copies.get(0).source().rows().size();
        });
        pairs.forEach(pair -> sinks.add(pair.target()));
        assertNone("differences from SELECT", Comparison.differences(pairs));
    }

    /** <b>Monotonic</b>, and each before is the previous after. */
    void historiesAreChains() {
        int left = 0;
        for (String table : tables) {
            try (RowHistory history = new RowHistory("cdc-rows." + table)) {
                left += history.rows().size();
                rowEvents += history.events();
            }
        }
        assertThat(left).as("the rows that the row topics leave").isEqualTo(rows);
    }

    /** A resync would heal an earlier loss and so hide it. The ledger's rows must have got through without one. */
    void nothingNeededAResync() {
        Set<String> logged = new HashSet<>();
        Map<String, Boolean> cameFirstFromLog = new HashMap<>();
        try (TopicReader changes = TopicReader.changes(Workload.LEDGER)) {
            changes.drain(event -> {
                String key = key(event.get("after.p.value"), event.get("after.c.value"));
                boolean isFromLog = event.text("source.snapshot").equals("false");
                cameFirstFromLog.putIfAbsent(key, isFromLog);
                // A node that has joined leaves to its first snapshot what it logged before its agent ran.
                if (isFromLog || !founders.contains(event.text("source.node"))) {
                    logged.add(key);
                }
            });
        }
        Map<String, String> firstCauses = new HashMap<>();
        try (TopicReader events = TopicReader.rows(Workload.LEDGER)) {
            events.drain(event -> firstCauses.putIfAbsent(
                    key(event.get("after.p"), event.get("after.c")), event.text("source.cause")));
        }
        List<String> lost = new ArrayList<>();
        for (Row row : Stack.source().session().execute("SELECT p, c FROM " + Workload.LEDGER)) {
            String key = key(row.getInt(0), row.getInt(1));
            if (!logged.contains(key)) {
                lost.add("no agent published " + key + " from the commit log");
            } else if (cameFirstFromLog.get(key) && !"write".equals(firstCauses.get(key))) {
                lost.add("the reconciler made no row event of the write to " + key);
            }
        }
        assertNone("lost changes", lost);
    }

    /** A later resync would bring back what an earlier one deleted wrongly. */
    void resyncsKeptEveryRow() {
        List<String> deleted = new ArrayList<>();
        try (TopicReader events = TopicReader.rows(Resyncs.STOCK)) {
            events.drain(event -> {
                if (event.get("before.p") instanceof Integer key && key >= 0) {
                    deleted.add(Resyncs.STOCK + " " + event.text("before") + " became " + event.text("after"));
                }
            });
        }
        assertNone("rows that a resync changed", deleted);
    }

    int tables() {
        return tables.size();
    }

    String sinks() {
        return String.join(", ", sinks);
    }

    int rows() {
        return rows;
    }

    int rowEvents() {
        return rowEvents;
    }

    long changeEvents() throws Exception {
        long events = 0;
        try (var admin = Stack.admin()) {
            for (String table : tables) {
                events += Stack.endOffsets(admin, "cdc." + table).values().stream()
                        .mapToLong(Long::longValue)
                        .sum();
            }
        }
        return events;
    }

    private static String key(Object partition, Object clustering) {
        return Workload.LEDGER + " p=" + partition + ", c=" + clustering;
    }

    private static void assertNone(String what, List<String> found) {
        assertThat(found.stream().limit(SHOWN)).as("%d %s", found.size(), what).isEmpty();
    }
}
