package io.tailrace.agent;

import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.core.Generation;
import io.tailrace.core.TableDefinition;
import io.tailrace.core.TableName;
import io.tailrace.cql.Truncation;
import io.tailrace.topic.ControlLog;
import io.tailrace.topic.ControlRecord;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings this node's generations up to date with its schema, its truncations and the control topic, and announces them. */
final class Generations {
    private static final Logger LOG = LoggerFactory.getLogger(Generations.class);
    private static final Duration CONTROL_WAIT = Duration.ofMillis(5);

    /** A TRUNCATE that another node has done is about to be done here. Joining first would show this node's old rows. */
    private static final long RESET_PATIENCE_MILLIS = 3_000;

    private final Node node;
    private final ControlLog control;
    private final Announcer announcer;
    private final Snapshots snapshots;
    private final boolean wantsFirstSnapshot;
    private final InstantSource clock = InstantSource.system();
    private Map<UUID, Truncation> truncations = Map.of();
    private @Nullable Layouts reviewed;
    private boolean cdcDisabled;

    /** Tables of which Kafka has no word from this node: it may have lost what was published of them, too. */
    private final Set<TableName> unheardOf = new HashSet<>();

    private final Map<TableName, Long> resetHeardAt = new HashMap<>();

    Generations(Node node, ControlLog control, Announcer announcer, Snapshots snapshots, boolean wantsFirstSnapshot) {
        this.node = node;
        this.control = control;
        this.announcer = announcer;
        this.snapshots = snapshots;
        this.wantsFirstSnapshot = wantsFirstSnapshot;
        node.captures().all().keySet().stream()
                .filter(name -> !control.reports(name).containsKey(node.id()))
                .forEach(unheardOf::add);
    }

    /** Called after log bytes are seen and before they are published, so that no TRUNCATE before them is missed. */
    @SuppressWarnings("ReferenceEquality") // Each reading of the schema makes new layouts.
    void beforeEntries(Map<UUID, Truncation> present) throws IOException {
        if (!present.equals(truncations) || node.catalog().layouts() != reviewed) {
            review(present, null, 0);
        }
    }

    void eachSecond(Map<UUID, Truncation> present, boolean isCdcDisabled, Gap gap, long caughtUpTo) throws IOException {
        if (isCdcDisabled && !cdcDisabled) {
            LOG.error(
                    "{} now runs with cdc_enabled: false, and nothing is captured. Switch it on; every table is then resynced.",
                    node.session());
        }
        cdcDisabled = isCdcDisabled;
        control.poll(CONTROL_WAIT);
        review(present, gap, caughtUpTo);
    }

    private void review(Map<UUID, Truncation> present, @Nullable Gap gap, long caughtUpTo) throws IOException {
        Catalog catalog = node.catalog();
        List<TableDefinition> tables = catalog.layouts().captured().stream()
                .map(TableLayout::definition)
                .toList();
        node.captures().update(captures -> {
            Set<TableName> captured = new HashSet<>();
            for (TableDefinition table : tables) {
                if (catalog.hasCdc(table.id()) && !cdcDisabled) {
                    Capture own = captures.get(table.name());
                    Capture next = Capture.next(own, sighting(table, own, present, gap), others(table, own));
                    captures.put(table.name(), next.afterCatchingUpTo(caughtUpTo));
                    captured.add(table.name());
                }
            }
            captures.replaceAll((name, capture) -> captured.contains(name) ? capture : offOrDropped(capture));
        });
        unheardOf.clear();
        truncations = present;
        reviewed = catalog.layouts();
        announce(tables);
    }

    private Capture.Sighting sighting(
            TableDefinition table, @Nullable Capture own, Map<UUID, Truncation> present, @Nullable Gap gap) {
        boolean lostByKafka =
                unheardOf.contains(table.name()) && own != null && own.tableId().equals(table.id());
        return new Capture.Sighting(
                table.id(),
                present.getOrDefault(table.id(), Truncation.NEVER),
                table.definedAt(),
                node.catalog().isNewborn(table.id()),
                wantsFirstSnapshot,
                lostByKafka ? Gap.LOST : gap,
                clock.millis());
    }

    private Capture offOrDropped(Capture capture) {
        return node.catalog().exists(capture.tableId()) && !Generation.isDropped(capture.generation())
                ? capture.at(new Capture.Off())
                : capture.dropped();
    }

    private void announce(List<TableDefinition> tables) {
        List<ControlRecord.Status> statuses = tables.stream()
                .flatMap(table -> node.captures().status(node.id(), table).stream())
                .toList();
        announcer.announce(statuses);
        snapshots.offer(statuses);
    }

    private Capture.Others others(TableDefinition table, @Nullable Capture own) {
        Map<UUID, ControlLog.Report> reports = control.reports(table.name());
        long requested = control.request(table.name())
                .filter(request -> request.tableId().equals(table.id()))
                .map(ControlRecord.Resync::generation)
                .orElse(Generation.NONE);
        Predicate<ControlLog.Report> isAhead = report -> own != null
                && own.tableId().equals(report.tableId())
                && report.generation() > own.generation()
                && Generation.isReset(own.generation(), report.generation());
        if (reports.values().stream().noneMatch(isAhead)) {
            resetHeardAt.remove(table.name());
        } else if (own != null
                && own.tableId().equals(table.id())
                && Math.abs(clock.millis() - resetHeardAt.computeIfAbsent(table.name(), name -> clock.millis()))
                        < RESET_PATIENCE_MILLIS) {
            return new Capture.Others(List.of(), null, Generation.NONE);
        }
        return new Capture.Others(reports.values(), reports.get(node.id()), requested);
    }
}
