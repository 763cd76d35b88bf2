package io.tailrace.verifier.compare;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.events.RowImage;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.verifier.result.Difference;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.sinks.VerifiedSink;
import io.tailrace.verifier.source.KeySpellings;
import io.tailrace.verifier.source.SourceRows;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Looks again at rows that seemed wrong, blames those that no write in flight explains, and has them repaired. It takes
 * them in batches (Bounded), and waits for the pipeline itself and not for a length of time.
 */
public final class Recheck {
    private static final int BATCH = 20_000;
    private static final String UNCERTAIN =
            "A row with another spelling of its partition key could take its place, so it is never repaired. Delete it in the sink.";

    /** @param onlyAsExtra whether any other difference has been judged already, on the way through the source */
    private record Doubt(ByteString id, SinkComparison check, boolean onlyAsExtra) {}

    private final TableDefinition table;
    private final SourceRows source;
    private final SinkEvents form;
    private final PipelineWaiter pipeline;
    private final boolean repairs;
    private final Map<ByteString, SuspectRow> suspects = new HashMap<>();
    private final Set<Doubt> doubts = new LinkedHashSet<>();
    private boolean awaitsResync;

    public Recheck(
            TableDefinition table, SourceRows source, SinkEvents form, PipelineWaiter pipeline, boolean repairs) {
        this.table = table;
        this.source = source;
        this.form = form;
        this.pipeline = pipeline;
        this.repairs = repairs;
    }

    void suspect(RowImage row, SinkComparison check, boolean onlyAsExtra) {
        ByteString id = form.idOf(row);
        suspects.computeIfAbsent(id, unused -> new SuspectRow(row.keyOnly()));
        doubts.add(new Doubt(id, check, onlyAsExtra));
    }

    void settleIfFull() {
        if (suspects.size() >= BATCH) {
            settle();
        }
    }

    void settle() {
        if (doubts.isEmpty()) {
            return;
        }
        try (RowTopicWatch watch = pipeline.watch(table, suspects)) {
            Map<Doubt, Difference> wrong = new LinkedHashMap<>();
            investigate(doubts, watch, wrong)
                    .keySet()
                    .forEach(doubt -> doubt.check().countChanging());
            wrong.replaceAll((doubt, difference) -> isUncertain(doubt) ? difference.orNote(UNCERTAIN) : difference);
            wrong.forEach((doubt, difference) -> doubt.check().found().add(() -> describe(doubt), difference));
            try {
                if (repairs && !awaitsResync && !wrong.isEmpty()) {
                    repair(wrong, watch);
                }
            } finally {
                wrong.forEach((doubt, difference) -> doubt.check().left().add(() -> describe(doubt), difference));
            }
        } finally {
            suspects.clear();
            doubts.clear();
        }
    }

    /** Takes out of the map what has been seen mended. */
    private void repair(Map<Doubt, Difference> wrong, RowTopicWatch watch) {
        List<Doubt> tried =
                wrong.keySet().stream().filter(doubt -> !isUncertain(doubt)).toList();
        Set<ByteString> ids = tried.stream().map(Doubt::id).collect(Collectors.toSet());
        suspects.replaceAll((id, old) -> new SuspectRow(old.key()));
        pipeline.requests()
                .askToRepeat(
                        table,
                        suspects.entrySet().stream()
                                .filter(entry -> ids.contains(entry.getKey()))
                                .map(entry -> entry.getValue().key())
                                .toList());
        Map<Doubt, Difference> still = new HashMap<>();
        Map<Doubt, Difference> restless = investigate(tried, watch, still);
        for (Doubt doubt : tried) {
            Difference before = Objects.requireNonNull(wrong.get(doubt));
            Difference certain = still.get(doubt);
            Difference passing = restless.get(doubt);
            if (certain != null) {
                wrong.put(doubt, certain.orNote(whyNotMended(doubt)));
            } else if (passing != null && passing.overlaps(before)) {
                wrong.put(doubt, before.orNote("It kept changing after the repair, and was never seen right."));
            } else if (doubt.check().isOpen()) {
                wrong.remove(doubt);
                if (passing != null) {
                    doubt.check().countChanging();
                }
            }
        }
    }

    /** A repair of such a key could delete a row that the source gains under another spelling meanwhile. */
    private boolean isUncertain(Doubt doubt) {
        return doubt.onlyAsExtra()
                && !KeySpellings.others(table, suspectOf(doubt).key()).isEmpty();
    }

    private String whyNotMended(Doubt doubt) {
        SuspectRow suspect = suspectOf(doubt);
        if (suspect.isWrongInReconciler()) {
            awaitsResync = true;
            doubt.check().askForResync();
            return "The reconciler has it wrong too. See the agents' logs and tailrace parked list.";
        }
        return suspect.wasRepeated()
                ? "The sink did not take the right row. See its dead letter queue, and the version that it has stored."
                : "The reconciler did not answer. See its log, and check that it is of this release.";
    }

    /** Adds the wrong rows to the map, and returns those that kept changing and were never seen right. The others are right, or given up. */
    private Map<Doubt, Difference> investigate(
            Collection<Doubt> first, RowTopicWatch watch, Map<Doubt, Difference> wrong) {
        Map<Doubt, Difference> restless = new HashMap<>();
        Map<Doubt, Difference> open = look(first);
        BooleanSupplier isTired = pipeline.deadline();
        while (!open.isEmpty()) {
            suspects.values().forEach(SuspectRow::beginWait);
            Map<VerifiedSink, String> behind = pipeline.awaitDelivery(
                    table,
                    open.keySet().stream()
                            .map(doubt -> doubt.check().sink())
                            .distinct()
                            .toList());
            watch.forgetWork();
            watch.catchUp();
            open = look(open.keySet());
            watch.catchUp();
            for (Map.Entry<Doubt, Difference> entry : List.copyOf(open.entrySet())) {
                Doubt doubt = entry.getKey();
                SuspectRow suspect = suspectOf(doubt);
                String delay = behind.get(doubt.check().sink());
                if (delay != null) {
                    doubt.check().giveUp("Rows differ that may still be on their way. " + delay);
                } else if (!suspect.isWorthAnotherLook()) {
                    Optional<Difference> certain = suspect.certainPartOf(entry.getValue());
                    if (certain.isEmpty()) {
                        restless.put(doubt, entry.getValue());
                        open.remove(doubt);
                    } else if (!watch.isAtWorkOn(suspect.key())) {
                        wrong.put(doubt, certain.get());
                        open.remove(doubt);
                    } else if (isTired.getAsBoolean()) {
                        doubt.check()
                                .giveUp("Rows differ while the reconciler works through a large deletion, expiry"
                                        + " or snapshot. Verify again later, or raise --timeout.");
                    }
                }
            }
            open.keySet().removeIf(doubt -> !doubt.check().isOpen());
        }
        dropProved(restless.keySet());
        return restless;
    }

    private void dropProved(Set<Doubt> restless) {
        BusyRowCheck chase = new BusyRowCheck(source, form);
        restless.stream().collect(Collectors.groupingBy(Doubt::check)).forEach((check, own) -> {
            List<RowImage> keys =
                    own.stream().map(doubt -> suspectOf(doubt).key()).toList();
            Set<RowImage> unproved = chase.unproved(check, keys, pipeline.deadline());
            own.stream()
                    .filter(doubt -> !unproved.contains(suspectOf(doubt).key()))
                    .forEach(restless::remove);
        });
    }

    /** Reads each row from the source, then from the sinks, and returns the doubts that remain. */
    private Map<Doubt, Difference> look(Collection<Doubt> open) {
        Map<ByteString, List<Doubt>> byRow =
                open.stream().collect(Collectors.groupingBy(Doubt::id, LinkedHashMap::new, Collectors.toList()));
        List<List<Doubt>> rows = List.copyOf(byRow.values());
        Map<Doubt, Difference> remaining = new LinkedHashMap<>();
        int step = source.lookupsAtATime();
        for (int from = 0; from < rows.size(); from += step) {
            List<List<Doubt>> some = rows.subList(from, Math.min(rows.size(), from + step));
            List<Optional<RowImage>> found = source.lookUp(
                    some.stream().map(row -> suspectOf(row.get(0)).key()).toList());
            Map<SinkComparison, Map<Doubt, SinkEvent>> wanted = new LinkedHashMap<>();
            for (int i = 0; i < some.size(); i++) {
                SuspectRow suspect = suspectOf(some.get(i).get(0));
                suspect.seenInSource(found.get(i).orElse(null));
                SinkEvent event = found.get(i).map(form::present).orElseGet(() -> form.absent(suspect.key()));
                some.get(i).stream()
                        .filter(doubt ->
                                event.isDelete() ? !doubt.check().sink().keepsRows() : !doubt.onlyAsExtra())
                        .forEach(doubt -> wanted.computeIfAbsent(doubt.check(), unused -> new LinkedHashMap<>())
                                .put(doubt, event));
            }
            wanted.forEach((check, events) -> check.read(reader -> compare(reader, events, remaining)));
        }
        return remaining;
    }

    private static void compare(TargetReader reader, Map<Doubt, SinkEvent> events, Map<Doubt, Difference> differences) {
        Iterator<RowComparison> held =
                reader.compare(List.copyOf(events.values())).iterator();
        events.forEach((doubt, event) -> {
            Difference difference = Difference.between(event, held.next());
            if (difference != null) {
                differences.put(doubt, difference);
            }
        });
    }

    private SuspectRow suspectOf(Doubt doubt) {
        return Objects.requireNonNull(suspects.get(doubt.id()));
    }

    private String describe(Doubt doubt) {
        return form.describe(suspectOf(doubt).key());
    }
}
