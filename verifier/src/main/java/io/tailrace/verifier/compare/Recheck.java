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
import java.util.stream.Collectors;

/**
 * Looks again at rows that seemed wrong, blames those that no write in flight explains, and has them repaired. It takes
 * them in batches (Bounded), and waits for the sinks' watermarks and not for a length of time.
 */
public final class Recheck {
    private static final int BATCH = 20_000;
    private static final String UNCERTAIN =
            "A row with another spelling of its partition key could take its place, so it is never repaired. Delete it in the sink.";

    /**
     * One suspect row in one sink.
     *
     * @param onlyAsExtra whether any other difference has been judged already, on the way through the source
     */
    private record Mismatch(ByteString id, SinkComparison check, boolean onlyAsExtra) {}

    private final TableDefinition table;
    private final SourceRows source;
    private final SinkEvents form;
    private final PipelineWaiter pipeline;
    private final boolean repairs;
    private final Map<ByteString, SuspectRow> suspects = new HashMap<>();
    private final Set<Mismatch> mismatches = new LinkedHashSet<>();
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
        mismatches.add(new Mismatch(id, check, onlyAsExtra));
    }

    void settleIfFull() {
        if (suspects.size() >= BATCH) {
            settle();
        }
    }

    void settle() {
        if (mismatches.isEmpty()) {
            return;
        }
        try (RowTopicWatch watch = pipeline.watch(suspects)) {
            Map<Mismatch, Difference> wrong = new LinkedHashMap<>();
            investigate(mismatches, watch, wrong)
                    .keySet()
                    .forEach(mismatch -> mismatch.check().countChanging());
            wrong.replaceAll(
                    (mismatch, difference) -> isUncertain(mismatch) ? difference.orNote(UNCERTAIN) : difference);
            wrong.forEach((mismatch, difference) -> mismatch.check().found().add(() -> describe(mismatch), difference));
            try {
                if (repairs && !awaitsResync && !wrong.isEmpty()) {
                    repair(wrong, watch);
                }
            } finally {
                wrong.forEach(
                        (mismatch, difference) -> mismatch.check().left().add(() -> describe(mismatch), difference));
            }
        } finally {
            suspects.clear();
            mismatches.clear();
        }
    }

    /** Takes out of the map what has been seen repaired. */
    private void repair(Map<Mismatch, Difference> wrong, RowTopicWatch watch) {
        List<Mismatch> tried = wrong.keySet().stream()
                .filter(mismatch -> !isUncertain(mismatch))
                .toList();
        suspects.replaceAll((id, old) -> new SuspectRow(old.key()));
        pipeline.askToRepeat(keys(tried));
        Map<Mismatch, Difference> still = new HashMap<>();
        Map<Mismatch, Difference> changing = investigate(tried, watch, still);
        for (Mismatch mismatch : tried) {
            Difference before = Objects.requireNonNull(wrong.get(mismatch));
            Difference certain = still.get(mismatch);
            Difference passing = changing.get(mismatch);
            if (certain != null) {
                wrong.put(mismatch, certain.note().isEmpty() ? certain.orNote(whyNotRepaired(mismatch)) : certain);
            } else if (passing != null && passing.overlaps(before)) {
                wrong.put(mismatch, before.orNote("It kept changing after the repair, and was never seen equal."));
            } else if (mismatch.check().isOpen()) {
                wrong.remove(mismatch);
                if (passing != null) {
                    mismatch.check().countChanging();
                }
            }
        }
    }

    /** A repair of such a key could delete a row that the source gains under another spelling meanwhile. */
    private boolean isUncertain(Mismatch mismatch) {
        return mismatch.onlyAsExtra()
                && !KeySpellings.others(table, suspectOf(mismatch).key()).isEmpty();
    }

    private String whyNotRepaired(Mismatch mismatch) {
        SuspectRow suspect = suspectOf(mismatch);
        if (suspect.isWrongInReconciler()) {
            awaitsResync = true;
            mismatch.check().askForResync();
            return "The reconciler has it wrong too. See the agents' logs and tailrace parked list.";
        }
        return suspect.wasRepeated()
                ? "The sink did not take the right row. See its dead letter queue, and the version that it has stored."
                : "The reconciler did not answer. See its log, and check that it is of this release.";
    }

    /** Adds the wrong rows to the map, and returns those that kept changing and were never seen equal. The others are equal, or given up. */
    private Map<Mismatch, Difference> investigate(
            Collection<Mismatch> first, RowTopicWatch watch, Map<Mismatch, Difference> wrong) {
        Map<Mismatch, Difference> changing = new HashMap<>();
        Map<Mismatch, Difference> open = look(first);

        while (!open.isEmpty()) {
            suspects.values().forEach(SuspectRow::beginWait);
            Map<VerifiedSink, String> behind = pipeline.awaitDelivery(open.keySet().stream()
                    .map(mismatch -> mismatch.check().sink())
                    .distinct()
                    .toList());

            watch.catchUp();
            open = look(open.keySet());
            watch.catchUp();
            for (Map.Entry<Mismatch, Difference> entry : List.copyOf(open.entrySet())) {
                Mismatch mismatch = entry.getKey();
                SuspectRow suspect = suspectOf(mismatch);
                String delay = behind.get(mismatch.check().sink());
                if (delay != null) {
                    mismatch.check().giveUp("Rows differ that may still be on their way. " + delay);
                } else if (!suspect.isWorthAnotherLook()) {
                    Optional<Difference> certain = suspect.certainPartOf(
                            entry.getValue(), mismatch.check().form().isSelective());
                    if (certain.isEmpty()) {
                        changing.put(mismatch, entry.getValue());
                    } else {
                        wrong.put(mismatch, certain.get());
                    }
                    open.remove(mismatch);
                }
            }
            open.keySet().removeIf(mismatch -> !mismatch.check().isOpen());
        }
        judgeBusy(changing.keySet(), watch, wrong);
        return changing;
    }

    /** Leaves in the set those that cannot be told. */
    private void judgeBusy(Set<Mismatch> changing, RowTopicWatch watch, Map<Mismatch, Difference> wrong) {
        changing.stream().collect(Collectors.groupingBy(Mismatch::check)).forEach((check, own) -> {
            BusyRowCheck.Verdicts verdicts = new BusyRowCheck(source, check.form(), pipeline, watch, check)
                    .judge(own.stream().map(this::suspectOf).distinct().toList());
            for (Mismatch mismatch : own) {
                RowImage key = suspectOf(mismatch).key();
                Optional.ofNullable(verdicts.wrong().get(key)).ifPresent(difference -> wrong.put(mismatch, difference));
                if (!verdicts.open().contains(key)) {
                    changing.remove(mismatch);
                }
            }
        });
    }

    private List<RowImage> keys(List<Mismatch> some) {
        return some.stream()
                .map(mismatch -> suspectOf(mismatch).key())
                .distinct()
                .toList();
    }

    /** Reads each row from the source, then from the sinks, and returns the mismatches that remain. */
    private Map<Mismatch, Difference> look(Collection<Mismatch> open) {
        Map<ByteString, List<Mismatch>> byRow =
                open.stream().collect(Collectors.groupingBy(Mismatch::id, LinkedHashMap::new, Collectors.toList()));
        Map<Mismatch, Difference> remaining = new LinkedHashMap<>();
        for (List<List<Mismatch>> some : source.batches(List.copyOf(byRow.values()))) {
            List<Optional<RowImage>> found = source.lookUp(
                    some.stream().map(row -> suspectOf(row.get(0)).key()).toList());
            Map<SinkComparison, Map<Mismatch, SinkEvent>> wanted = new LinkedHashMap<>();
            for (int i = 0; i < some.size(); i++) {
                SuspectRow suspect = suspectOf(some.get(i).get(0));
                suspect.seenInSource(found.get(i).orElse(null));
                for (Mismatch mismatch : some.get(i)) {
                    SinkComparison check = mismatch.check();
                    SinkEvent event = found.get(i)
                            .map(check.form()::present)
                            .orElseGet(() -> check.form().absent(suspect.key()));
                    if (event.isDelete() ? !check.sink().keepsRows() : !mismatch.onlyAsExtra()) {
                        wanted.computeIfAbsent(check, unused -> new LinkedHashMap<>())
                                .put(mismatch, event);
                    }
                }
            }
            wanted.forEach((check, events) -> check.read(reader -> compare(reader, events, remaining)));
        }
        return remaining;
    }

    private static void compare(
            TargetReader reader, Map<Mismatch, SinkEvent> events, Map<Mismatch, Difference> differences) {
        Iterator<RowComparison> held =
                reader.compare(List.copyOf(events.values())).iterator();
        events.forEach((mismatch, event) -> {
            Difference difference = Difference.between(event, held.next());
            if (difference != null) {
                differences.put(mismatch, difference);
            }
        });
    }

    private SuspectRow suspectOf(Mismatch mismatch) {
        return Objects.requireNonNull(suspects.get(mismatch.id()));
    }

    private String describe(Mismatch mismatch) {
        return form.describe(suspectOf(mismatch).key());
    }
}
