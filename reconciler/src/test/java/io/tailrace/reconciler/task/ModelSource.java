package io.tailrace.reconciler.task;

import static io.tailrace.reconciler.merge.Writes.TABLE;

import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.Origin;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.control.PeerListTurns;
import io.tailrace.pipeline.control.RecentWrites;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.topics.ChangePartitioner;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.reconciler.merge.Writes;
import io.tailrace.registry.SchemaRegistry;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;

/** One node with the table {@link Writes#TABLE}, and an agent that publishes it and answers requests for a resync. */
public final class ModelSource {
    private static final UUID NODE = new UUID(0, 1);
    private static final TableName NAME = TABLE.name();

    /** It has no rows, and keeps the tasks' clocks ticking whatever happens to the other. */
    private static final TableDefinition IDLE =
            new TableDefinition(new TableName("k", "idle"), new UUID(2, 2), TABLE.columns(), List.of(), Set.of(), 0, 1);

    /** The one row of each partition. */
    final Map<Integer, Cell> rows = new TreeMap<>();

    /** When each row was last deleted, as a count of writes. */
    final Map<Integer, Long> deletedAt = new HashMap<>();

    /** A write or a delete that was logged, by its count of writes. */
    record Logged(int p, long number, long at) {}

    final List<Logged> log = new ArrayList<>();

    /** While it is set, the agent sends no heartbeat. */
    public boolean isSilent;

    /** While it is set, no snapshot gets any further. */
    public boolean isSnapshotPaused;

    long generation = 1;
    long writes;

    /** The count of writes at the start of the latest snapshot. */
    long snapshotAt;

    private final MemoryKafka kafka;
    private final Topics topics;
    private final ControlLog control;
    private final InstantSource clock;
    private final ChangeWriter writer;
    private final PeerListTurns peerLists = new PeerListTurns();
    private Deque<Integer> snapshot;

    ModelSource(MemoryKafka kafka, Topics topics, SchemaRegistry registry, ControlLog control, InstantSource clock) {
        this.kafka = kafka;
        this.topics = topics;
        this.control = control;
        this.clock = clock;
        this.writer = new ChangeWriter(registry, "cdc", Simulation.CHANGES, TABLE);
        openTopic();
        beginSnapshot();
    }

    public void addIdleTable() {
        topics.ensureChangeTopic("k", "idle");
        broadcast(new ControlRecord.Status(NODE, IDLE, 1, SnapshotStatus.done(List.of())));
    }

    /** What SELECT returns: the value by partition key. */
    public Map<Integer, Integer> select() {
        Map<Integer, Integer> values = new TreeMap<>();
        rows.forEach((p, cell) -> values.put(p, cell.value().buffer().getInt()));
        return values;
    }

    public long generation() {
        return generation;
    }

    public void write(int p) {
        writes++;
        rows.put(p, Writes.live(writes, (int) writes));
        log.add(new Logged(p, writes, clock.millis()));
        publish(Writes.update(p, 1, "v", rows.get(p)), false);
    }

    public void delete(int p) {
        deleteUnlogged(p);
        log.add(new Logged(p, writes, clock.millis()));
        publish(Writes.deletePartition(p, writes), false);
    }

    /** Only a resync takes this to the sinks. */
    public void deleteUnlogged(int p) {
        rows.remove(p);
        deletedAt.put(p, ++writes);
    }

    /** As at the agent's start. */
    public void openTopic() {
        remakeTopic();
        broadcast(ControlRecord.ChangeTopic.ensured(topics, NAME));
    }

    void remakeTopic() {
        topics.ensureChangeTopic(NAME.keyspace(), NAME.table());
    }

    public void requestResync() {
        broadcast(new ControlRecord.Resync(NAME, TABLE.id(), generation + 1, "a test"));
    }

    void step() {
        control.catchUp();
        if (control.generation(NAME) > generation) {
            generation = control.generation(NAME);
            beginSnapshot();
        }
        for (int i = 0; i < 10 && snapshot != null && !isSnapshotPaused; i++) {
            Integer p = snapshot.poll();
            if (p == null) {
                snapshot = null;
                report(SnapshotStatus.done(topics.offsets().ends(Simulation.CHANGES)));
            } else if (rows.containsKey(p)) {
                publish(Writes.update(p, 1, "v", rows.get(p)), true);
            }
        }
        long now = clock.millis();
        long since = now - 5000;
        boolean isWritten = !log.isEmpty() && log.get(log.size() - 1).at() >= since;
        RecentWrites written = RecentWrites.of(since, isWritten ? Set.of(NAME) : Set.of());
        if (!isSilent) {
            broadcast(peerLists.next(new Heartbeat(NODE, now, now, Set.of(), Set.of(), written, null)));
        }
    }

    private void beginSnapshot() {
        snapshot = new ArrayDeque<>(rows.keySet());
        snapshotAt = writes;
        report(SnapshotStatus.running(0, 0));
    }

    private void report(SnapshotStatus status) {
        broadcast(new ControlRecord.Status(NODE, TABLE, generation, status));
    }

    private void publish(Change change, boolean isSnapshot) {
        Origin origin = new Origin("cluster", NODE.toString(), "file", writes, generation, isSnapshot);
        EncodedRecord event = writer.write(change, origin, clock.millis());
        int partition = ChangePartitioner.partition(change.key().raw().array(), Simulation.TASKS);
        kafka.append(new ProducerRecord<>(Simulation.CHANGES, partition, event.key(), event.value()));
    }

    public void broadcast(ControlRecord record) {
        record.records(topics.names(), Simulation.TASKS).forEach(kafka::append);
    }
}
