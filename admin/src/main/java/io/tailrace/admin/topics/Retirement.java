package io.tailrace.admin.topics;

import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.admin.snapshot.TableSnapshot;
import io.tailrace.agent.ParkedEntries;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.topics.TopicAdmin;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.NameSuggestions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;

/**
 * {@code tailrace retire}. The input goes first, then the state, then the output, so that none brings another back. The
 * control records go last: while they are there, it can be run again.
 */
public final class Retirement {
    private static final String STALLED = "The reconciler does not respond. See its /health, and run this again.";

    private final PipelineClient pipeline;
    private final TopicAdmin admin;
    private final TopicNames names;
    private final ControlLog control;
    private final TableName table;

    private Retirement(PipelineClient pipeline, TableName table) {
        this.pipeline = pipeline;
        this.admin = pipeline.topics().admin();
        this.names = pipeline.topics().names();
        this.control = pipeline.control();
        this.table = table;
    }

    public static void run(PipelineSettings settings, TableName table) {
        try (PipelineClient pipeline = new PipelineClient(settings)) {
            Retirement retirement = new Retirement(pipeline, table);
            retirement.check();
            retirement.remove();
        }
    }

    private void check() {
        Set<UUID> capturers = control.capturers(table);
        if (!capturers.isEmpty()) {
            throw new SetupException(table + " is still captured, on the nodes " + capturers
                    + ". Set cdc = false on it, drop it or exclude it, and let their agents run.");
        }
        List<String> own = List.of(names.changes(table), names.rows(table));
        // A source names its tables before its first heartbeat.
        if (control.newest(table).isEmpty()
                && (control.ring().isEmpty() || admin.describe(own).isEmpty())) {
            List<String> known =
                    control.tables().stream().map(TableName::toString).toList();
            throw new SetupException("The prefix " + names.prefix() + " has no table " + table + "."
                    + NameSuggestions.nearest(table.toString(), known, 3)
                            .map(near -> " Did you mean " + near + "?")
                            .orElse(""));
        }
        if (!TopicDeletion.isReconcilerRunning(admin, names)) {
            throw new SetupException("No reconciler runs, and only it can remove the table's state. Start it.");
        }
        TopicDeletion.requirePermission(admin, own);
    }

    private void remove() {
        String changes = names.changes(table);
        TopicDeletion.delete(admin, List.of(changes));
        TopicDeletion.await(() -> !isBeingRead(changes), STALLED);

        pipeline.request(List.of(new ControlRecord.Retire(table)));
        Map<TopicPartition, Long> ends = pipeline.ends(names.control());
        TopicDeletion.await(() -> pipeline.hasRead(names.reconciler(), ends), STALLED);
        control.catchUp();
        if (!control.capturers(table).isEmpty()) {
            new TableSnapshot(pipeline, table).request("tailrace retire");
            throw new SetupException(table + " has been captured again meanwhile. It stays, and is resynced.");
        }

        TopicDeletion.delete(admin, List.of(names.rows(table)));
        PipelineSettings settings = pipeline.settings();
        settings.registry().deleteSubjectsOf(changes);
        settings.registry().deleteSubjectsOf(names.rows(table));
        ParkedEntries.discard(settings, table.toString());
        PipelineClient.send(
                settings, control.tombstones(table, names, pipeline.topics().partitions()));
    }

    /** One that someone's consumer has had created again is empty. */
    private boolean isBeingRead(String topic) {
        List<String> assigned = ConsumerGroups.assigned(pipeline.groups().describe(names.reconciler()))
                .map(TopicPartition::topic)
                .toList();
        return assigned.isEmpty()
                || (assigned.contains(topic) && admin.describe(topic).isEmpty());
    }
}
