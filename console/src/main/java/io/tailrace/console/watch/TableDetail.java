package io.tailrace.console.watch;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.admin.status.ColumnInfo;
import io.tailrace.admin.status.SnapshotSummary;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.StatusFeed;
import io.tailrace.admin.status.StatusFeed.Reading;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.NameSuggestions;
import java.util.List;
import java.util.Optional;

/** @param snapshotSecondsLeft on the slowest node; 0 if that is not known */
public record TableDetail(
        @JsonUnwrapped Status.Table table,
        String topic,
        List<ColumnInfo> columns,
        SnapshotSummary snapshot,
        long snapshotSecondsLeft,
        TableHistories.History history) {

    public static TableDetail of(Reading reading, String name, TableHistories histories) {
        StatusFeed.Facts facts = factsOf(reading, name);
        Status.Table table = tableOf(reading, name);
        return new TableDetail(
                table,
                facts.rowTopic(),
                ColumnInfo.allOf(facts.definition()),
                SnapshotSummary.of(table, reading.status().nodes().size()),
                facts.snapshotSecondsLeft(),
                histories.of(name));
    }

    /** @throws SetupException if no agent captures it */
    public static StatusFeed.Facts factsOf(Reading reading, String name) {
        return Optional.ofNullable(reading.tables().get(name)).orElseThrow(() -> unknown(reading, name));
    }

    public static Status.Table tableOf(Reading reading, String name) {
        return reading.status().tables().stream()
                .filter(table -> table.name().equals(name))
                .findAny()
                .orElseThrow(() -> unknown(reading, name));
    }

    private static SetupException unknown(Reading reading, String name) {
        return new SetupException("No agent captures " + name + ". "
                + NameSuggestions.nearest(name, reading.tables().keySet(), 3)
                        .map(near -> "Did you mean " + near + "?")
                        .orElse("Set cdc = true on it, and check the agents' include and exclude lists."));
    }
}
