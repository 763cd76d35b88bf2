package io.tailrace.sink.contract;

import io.tailrace.sink.common.worker.WorkerAccess;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** Drives one task from a {@link Broker}, in the order in which a Connect worker commits, seeks, polls and puts. */
final class TaskRunner {
    private final Broker broker;
    private final SinkTask task;
    private final int pollRecords;
    private final Map<TopicPartition, OffsetAndMetadata> committed;
    private final Map<TopicPartition, Long> positions = new LinkedHashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> handedOver = new HashMap<>();
    private final Map<TopicPartition, Long> seeks = new HashMap<>();
    private final Set<TopicPartition> paused = new HashSet<>();
    private final List<SinkRecord> batch = new ArrayList<>();
    private boolean isRefused;
    private boolean isInPut;
    private boolean isJustAssigned;

    TaskRunner(Broker broker, SinkTask task, Map<String, String> settings) {
        this.broker = broker;
        this.task = task;
        this.pollRecords = Integer.parseInt(settings.getOrDefault("consumer.override.max.poll.records", "20"));
        this.committed = broker.committed.computeIfAbsent(settings.get("name"), name -> new HashMap<>());
        Class<?>[] roles = {SinkTaskContext.class, WorkerAccess.class};
        task.initialize((SinkTaskContext) Proxy.newProxyInstance(
                getClass().getClassLoader(), roles, (proxy, method, arguments) -> answer(method.getName(), arguments)));
        task.start(settings);
    }

    @SuppressWarnings("unchecked")
    private Object answer(String method, Object[] arguments) {
        switch (method) {
            case "offset" -> seeks.put((TopicPartition) arguments[0], (Long) arguments[1]);
            case "pause" -> paused.addAll(List.of((TopicPartition[]) arguments[0]));
            case "resume" -> List.of((TopicPartition[]) arguments[0]).forEach(paused::remove);
            case "pluginMetrics" -> throw new IllegalStateException("There are none here");
            default -> {}
        }
        return switch (method) {
            case "look" -> broker.look((Set<TopicPartition>) arguments[0]);
            case "position" -> OptionalLong.of(positions.get((TopicPartition) arguments[0]));
            case "committedNotes" ->
                Optional.of(committed.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, each -> each.getValue().metadata())));
            case "millis" -> broker.millis();
            case "paused" -> Set.copyOf(paused);
            case "watermarks" -> Optional.of(broker.watermarks);
            default -> null;
        };
    }

    void assign(List<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            positions.put(
                    partition,
                    committed.getOrDefault(partition, new OffsetAndMetadata(0)).offset());
            handedOver.put(partition, new OffsetAndMetadata(positions.get(partition)));
        }
        task.open(partitions);
        isJustAssigned = true;
    }

    void revoke() {
        commit();
        task.close(Set.copyOf(positions.keySet()));
        positions.clear();
        handedOver.clear();
        seeks.clear();
        batch.clear();
    }

    /** Whether the call comes from within this task's {@code put}. */
    boolean isInPut() {
        return isInPut;
    }

    void turn() {
        // An assignment comes within a poll, and a put follows.
        if (!isJustAssigned) {
            commit();
        }
        isJustAssigned = false;
        seeks.forEach((partition, offset) -> {
            positions.put(partition, offset);
            handedOver.put(partition, new OffsetAndMetadata(offset));
        });
        seeks.clear();
        if (!isRefused) {
            positions.keySet().stream()
                    .filter(partition -> !paused.contains(partition))
                    .forEach(this::poll);
        }
        try {
            isInPut = true;
            task.put(List.copyOf(batch));
            batch.forEach(record -> handedOver.put(
                    new TopicPartition(record.topic(), record.kafkaPartition()),
                    new OffsetAndMetadata(record.kafkaOffset() + 1)));
            batch.clear();
            isRefused = false;
        } catch (RetriableException e) {
            isRefused = true;
        } finally {
            isInPut = false;
        }
    }

    private void poll(TopicPartition partition) {
        long end = broker.end(partition);
        List<SinkRecord> records =
                broker.read(partition, positions.get(partition) > end ? 0 : positions.get(partition), pollRecords);
        batch.addAll(records);
        positions.put(
                partition,
                records.size() < pollRecords
                        ? end
                        : records.get(records.size() - 1).kafkaOffset() + 1);
    }

    private void commit() {
        committed.putAll(task.preCommit(new HashMap<>(handedOver)));
    }

    /** With no commit and no farewell, unless {@link #revoke} came first. */
    void stop() {
        task.stop();
    }
}
