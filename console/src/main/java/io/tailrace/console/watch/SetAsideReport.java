package io.tailrace.console.watch;

import io.tailrace.admin.status.Status;
import io.tailrace.agent.ParkedEntries;
import io.tailrace.agent.parked.ParkedReplay;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.parked.ParkedTopic;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the sinks lack on purpose, so that the rest can flow. It holds no row's values.
 *
 * @param parked the oldest of the {@code parkedCount} entries
 */
public record SetAsideReport(long parkedCount, List<ParkedLine> parked, List<Rows> rows) {
    private static final int MAX_PARKED = 200;

    /** @param table a dash if it is not known */
    public record ParkedLine(String time, String stage, String table, long bytes, String origin, String reason) {}

    /** @param sink null for rows that the reconciler withholds from every sink */
    public record Rows(String table, @Nullable String sink, long count, String reason) {}

    public static SetAsideReport read(PipelineSettings settings, Status status) {
        List<ParkedLine> parked = new ArrayList<>();
        long count = status.parked() == 0
                ? 0
                : ParkedEntries.list(settings, null, entry -> {
                    if (parked.size() < MAX_PARKED) {
                        parked.add(line(entry));
                    }
                });
        List<Rows> rows = new ArrayList<>();
        for (Status.Table table : status.tables()) {
            if (table.withheld() > 0) {
                rows.add(new Rows(
                        table.name(), null, table.withheld(), "No event can hold them. See the reconciler's log."));
            }
            table.sinks().forEach((sink, copy) -> {
                if (copy.note().setAside() > 0) {
                    rows.add(new Rows(
                            table.name(),
                            sink,
                            copy.note().setAside(),
                            copy.note().setAsideReason()));
                }
            });
        }
        return new SetAsideReport(count, parked, rows);
    }

    private static ParkedLine line(ParkedTopic.Entry entry) {
        Parked parked = entry.parked();
        return new ParkedLine(
                parked.time().toString(),
                parked.stage().toString(),
                ParkedReplay.tableOf(parked),
                entry.bytes(),
                parked.origin(),
                parked.reason());
    }
}
