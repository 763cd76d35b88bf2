package io.tailrace.console.watch;

import io.tailrace.admin.doctor.Finding;
import io.tailrace.admin.doctor.StatusChecks;
import io.tailrace.admin.status.Bottleneck;
import io.tailrace.admin.status.SnapshotSummary;
import io.tailrace.admin.status.Status;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline at a glance. Unlike a status, it does not grow with the nodes times the tables.
 *
 * @param ageMs of the reading
 * @param problem why there is no later reading
 * @param findings the most severe first, and no more than a screen can use
 */
public record Overview(
        String prefix,
        long ageMs,
        @Nullable String problem,
        @Nullable Bottleneck holdsBack,
        List<Status.Node> nodes,
        Status.Reconciler reconciler,
        List<Status.Sink> sinks,
        List<TableLine> tables,
        long parked,
        long errors,
        long warnings,
        List<Finding> findings,
        List<String> notes) {
    private static final int MAX_FINDINGS = 100;

    /**
     * @param lagMs the age of the oldest watermark among its row topic's and its sinks'
     * @param lacking the changes that are parked, and the rows that are withheld or set aside
     * @param blockedIn the sinks that cannot write it
     */
    public record TableLine(
            String name,
            SnapshotSummary snapshot,
            @Nullable Float changesPerSecond,
            @Nullable Long lagMs,
            int sinks,
            long lacking,
            List<String> blockedIn) {}

    public static Overview of(PipelineWatch.Sight sight, TableHistories histories, long now) {
        Status status = sight.reading().status();
        List<Finding> findings = StatusChecks.all(status);
        return new Overview(
                status.prefix(),
                Math.max(0, now - sight.reading().time()),
                sight.problem(),
                Bottleneck.of(status, sight.reading().slowestNode()).orElse(null),
                status.nodes(),
                status.reconciler(),
                status.sinks(),
                status.tables().stream()
                        .map(table -> line(table, status, histories))
                        .toList(),
                status.parked(),
                count(findings, Finding.Level.ERROR),
                count(findings, Finding.Level.WARNING),
                findings.stream()
                        .sorted(Comparator.comparing(Finding::level).reversed())
                        .limit(MAX_FINDINGS)
                        .toList(),
                status.notes());
    }

    private static long count(List<Finding> findings, Finding.Level level) {
        return findings.stream().filter(finding -> finding.level() == level).count();
    }

    private static TableLine line(Status.Table table, Status status, TableHistories histories) {
        Collection<Status.Copy> copies = table.sinks().values();
        return new TableLine(
                table.name(),
                SnapshotSummary.of(table, status.nodes().size()),
                histories.latestRate(table.name()),
                Status.Completeness.least(Stream.concat(
                                Stream.of(table.completeness()), copies.stream().map(Status.Copy::completeness)))
                        .watermarkLagMs(),
                copies.size(),
                table.parked()
                        + table.withheld()
                        + copies.stream()
                                .mapToLong(copy -> copy.note().setAside())
                                .sum(),
                table.sinks().entrySet().stream()
                        .filter(copy -> !copy.getValue().note().blocked().isEmpty())
                        .map(Map.Entry::getKey)
                        .toList());
    }
}
