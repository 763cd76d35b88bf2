package io.tailrace.verifier.compare;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.cql.Throttle;
import io.tailrace.events.RowImage;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.verifier.result.Difference;
import io.tailrace.verifier.result.ProgressListener;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.source.KeyParser;
import io.tailrace.verifier.source.KeySpellings;
import io.tailrace.verifier.source.SourceRows;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Goes once over a table and its sinks, and hands each row that seems wrong to a {@link Recheck}. */
public final class TableScan {
    /** A key that a sink lists counts as this much of a row against the rate. */
    private static final double COST_OF_A_KEY = 0.1;

    private final TableDefinition table;
    private final SourceRows source;

    private final Recheck recheck;
    private final double share;
    private final Throttle throttle;
    private final ProgressListener progress;
    private long rows;
    private long listed;

    public TableScan(
            TableDefinition table,
            SourceRows source,
            Recheck recheck,
            double share,
            Throttle throttle,
            ProgressListener progress) {
        this.table = table;
        this.source = source;

        this.recheck = recheck;
        this.share = share;
        this.throttle = throttle;
        this.progress = progress;
    }

    public void run(List<SinkComparison> checks) {
        Map<SinkComparison, AddressSums> sums = new LinkedHashMap<>();
        checks.forEach(check -> sums.put(check, new AddressSums()));
        // A selection that does not fit the table shows here, whether or not there are rows.
        checks.forEach(check -> check.read(reader -> check.form().example()));
        source.scan(share, page -> {
            Map<SinkEvents, List<SinkEvent>> events = new HashMap<>();
            sums.forEach((check, expected) -> compare(check, expected, page.rows(), events));
            rows += page.rows().size();
            progress.show(table.name() + ": rows", page.done(), rows);
            recheck.settleIfFull();
            return checks.stream().anyMatch(SinkComparison::isOpen);
        });
        recheck.settle();
        sums.forEach((check, expected) -> {
            if (check.isOpen() && !check.sink().keepsRows()) {
                findExtraRows(check, expected);
            }
        });
        recheck.settle();
    }

    /** @param made the page's events in each form that is needed, which sinks without a selection share */
    private void compare(
            SinkComparison check, AddressSums sums, List<RowImage> page, Map<SinkEvents, List<SinkEvent>> made) {
        check.read(reader -> {
            List<SinkEvent> events = made.computeIfAbsent(
                    check.form(), form -> page.stream().map(form::present).toList());
            List<RowComparison> held = reader.compare(events);
            for (int i = 0; i < held.size(); i++) {
                held.get(i).addresses().forEach(sums::expect);
                if (Difference.between(events.get(i), held.get(i)) != null) {
                    recheck.suspect(page.get(i), check, false);
                }
            }
            check.compared(held.size());
        });
    }

    private void findExtraRows(SinkComparison check, AddressSums sums) {
        SinkEvent example = check.form().example();
        boolean isSample = share < 1;
        if (!isSample) {
            list(check, example, sums::meet);
        }
        if (!isSample && sums.isBalanced()) {
            return;
        }
        if (check.form().hashesKey()) {
            check.giveUp(
                    "It may have extra rows, whose hashed keys cannot be looked up. Verify all of it again while the table is not written.");
        } else {
            list(check, example, address -> {
                if (isSample ? ThreadLocalRandom.current().nextDouble() < share : sums.mayBeExtra(address)) {
                    check.read(reader -> suspect(check, reader, example, address));
                    recheck.settleIfFull();
                }
            });
        }
    }

    private void list(SinkComparison check, SinkEvent example, Consumer<String> visitor) {
        listed = 0;
        check.read(reader -> reader.scan(example, addresses -> {
            addresses.forEach(visitor);
            listed += addresses.size();
            double done = rows == 0 ? -1 : Math.min(1, listed * share / rows);
            progress.show(table.name() + ": keys in " + check.sink().name(), done, listed);
            throttle.await();
            throttle.charge(addresses.size() * COST_OF_A_KEY);
        }));
    }

    private void suspect(SinkComparison check, TargetReader reader, SinkEvent example, String address) {
        Optional<RowImage> key;
        try {
            key = reader.keyAt(example, address).map(parts -> KeyParser.parse(table, parts));
        } catch (IllegalArgumentException noKey) {
            check.stray(address);
            return;
        }
        if (key.isEmpty()
                || source.hasAny(KeySpellings.others(table, key.get()).stream()
                        .filter(other -> reader.reaches(check.form().absent(other), address))
                        .toList())) {
            return;
        }
        if (reader.reaches(check.form().absent(key.get()), address)) {
            recheck.suspect(key.get(), check, true);
        } else {
            check.stray(address);
        }
    }
}
