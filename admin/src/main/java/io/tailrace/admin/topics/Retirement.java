package io.tailrace.admin.topics;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.parked.ParkedTopic;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.NameSuggestions;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * {@code tailrace retire}. The input goes first, then the state, then the output, so that none brings another back. The
 * control records go last: while they are there, it can be run again.
 */
public final class Retirement {
    private static final String STALLED = "The reconciler does not respond. See its /health, and run this again.";

    private final PipelineSettings settings;
    private final Topics topics;
    private final TopicNames names;
    private final ControlLog control;
    private final Producer<byte[], byte[]> producer;
    private final TableName table;

    private Retirement(Topics topics, ControlLog control, Producer<byte[], byte[]> producer, TableName table) {
        this.settings = topics.admin().settings();
        this.topics = topics;
        this.names = topics.names();
        this.control = control;
        this.producer = producer;
        this.table = table;
    }

    public static void run(PipelineSettings settings, String name, PrintWriter out) {
        if (!name.matches("\\w+\\.\\w+")) {
            throw new SetupException("Name the table as keyspace.table, without quotes.");
        }
        TopicDeletion.requireUsed(settings);
        TableName table = new TableName(name.substring(0, name.indexOf('.')), name.substring(name.indexOf('.') + 1));
        try (Topics topics = Topics.open(settings);
                ControlLog control = ControlLog.read(settings);
                Producer<byte[], byte[]> producer = KafkaClients.producer(settings)) {
            Retirement retirement = new Retirement(topics, control, producer, table);
            retirement.check();
            retirement.remove();
        }
        out.println("Retired " + table + ". Sinks keep their copies of it, which are yours to drop.");
        out.flush();
    }

    private void check() {
        Set<UUID> capturers = control.capturers(table);
        if (!capturers.isEmpty()) {
            throw new SetupException(table + " is still captured, on the nodes " + capturers
                    + ". Set cdc = false on it," + " drop it or exclude it, and let their agents run.");
        }
        List<String> own = List.of(names.changes(table), names.rows(table));
        // A source names its tables before its first heartbeat.
        if (control.newest(table).isEmpty()
                && (control.ring().isEmpty() || topics.admin().describe(own).isEmpty())) {
            List<String> known =
                    control.tables().stream().map(TableName::toString).toList();
            throw new SetupException("The prefix " + names.prefix() + " has no table " + table + "."
                    + NameSuggestions.nearest(table.toString(), known, 3)
                            .map(near -> " Did you mean " + near + "?")
                            .orElse(""));
        }
        if (TopicDeletion.members(topics.admin(), names.reconciler()).isEmpty()) {
            throw new SetupException("No reconciler runs, and only it can remove the table's state. Start it.");
        }
        TopicDeletion.requireRightToDelete(topics.admin(), own);
    }

    private void remove() {
        String changes = names.changes(table);
        TopicDeletion.delete(topics.admin(), List.of(changes));
        TopicDeletion.await(() -> !isBeingRead(changes), STALLED);

        ControlRecord.Retire request = new ControlRecord.Retire(table);
        List<RecordMetadata> sent = TopicDeletion.send(producer, request.records(names, topics.partitions()));
        TopicDeletion.await(() -> haveBeenRead(sent), STALLED);
        control.catchUp();
        if (!control.capturers(table).isEmpty()) {
            ControlRecord resync =
                    ControlRecord.Resync.after(control.newest(table).orElseThrow(), "tailrace retire");
            TopicDeletion.send(producer, resync.records(names, topics.partitions()));
            throw new SetupException(table + " has been captured again meanwhile. It stays, and is resynced.");
        }

        TopicDeletion.delete(topics.admin(), List.of(names.rows(table)));
        settings.registry().deleteSubjectsOf(changes);
        settings.registry().deleteSubjectsOf(names.rows(table));
        discardParked();
        TopicDeletion.send(producer, control.tombstones(table, names, topics.partitions()));
    }

    /** One that someone's consumer has had made again is empty. */
    private boolean isBeingRead(String topic) {
        var members = TopicDeletion.members(topics.admin(), names.reconciler());
        boolean isAssigned = members.stream()
                .flatMap(member -> member.assignment().topicPartitions().stream())
                .anyMatch(partition -> partition.topic().equals(topic));
        boolean isSettled = members.stream()
                .anyMatch(member -> !member.assignment().topicPartitions().isEmpty());
        return !isSettled || (isAssigned && topics.admin().describe(topic).isEmpty());
    }

    private boolean haveBeenRead(List<RecordMetadata> sent) {
        Map<TopicPartition, Long> read = topics.offsets().committed(names.reconciler());
        return sent.stream()
                .allMatch(record -> read.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)
                        > record.offset());
    }

    private void discardParked() {
        try (ParkedTopic parked = new ParkedTopic(settings)) {
            parked.forEachPage(
                    entry -> entry.keyspace().equals(table.keyspace())
                            && entry.table().equals(table.table()),
                    page -> TopicDeletion.send(
                            producer,
                            page.stream()
                                    .flatMap(entry -> parked.tombstones(entry).stream())
                                    .toList()));
        }
    }
}
