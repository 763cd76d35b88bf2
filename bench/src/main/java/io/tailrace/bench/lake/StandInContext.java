package io.tailrace.bench.lake;

import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.sink.common.worker.WorkerAccess;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.sink.SinkTaskContext;

/** What a task that has all of a {@link StandInTopic} may ask of its worker. */
final class StandInContext implements SinkTaskContext, WorkerAccess {
    final Map<TopicPartition, Long> positions = new HashMap<>();
    final Map<TopicPartition, Long> seeks = new HashMap<>();
    final Map<TopicPartition, String> notes = new HashMap<>();
    long timeoutMillis = 100;
    boolean isCommitRequested;

    private final Set<TopicPartition> paused = new HashSet<>();
    private final StandInTopic topic;
    private final Map<String, String> settings;

    StandInContext(StandInTopic topic, Map<String, String> settings) {
        this.topic = topic;
        this.settings = settings;
        StandInTopic.PARTITIONS.forEach(partition -> positions.put(partition, 0L));
    }

    @Override
    public Map<String, String> configs() {
        return settings;
    }

    @Override
    public void offset(Map<TopicPartition, Long> offsets) {
        seeks.putAll(offsets);
    }

    @Override
    public void offset(TopicPartition partition, long offset) {
        seeks.put(partition, offset);
    }

    @Override
    public void timeout(long millis) {
        timeoutMillis = millis;
    }

    @Override
    public Set<TopicPartition> assignment() {
        return Set.copyOf(StandInTopic.PARTITIONS);
    }

    @Override
    public void pause(TopicPartition... partitions) {
        paused.addAll(List.of(partitions));
    }

    @Override
    public void resume(TopicPartition... partitions) {
        List.of(partitions).forEach(paused::remove);
    }

    @Override
    public void requestCommit() {
        isCommitRequested = true;
    }

    @Override
    public PluginMetrics pluginMetrics() {
        throw new IllegalStateException("A stand-in has no metrics");
    }

    @Override
    public Map<String, TopicFacts> look(Set<TopicPartition> partitions) {
        return Map.of(StandInTopic.NAME, topic.facts());
    }

    @Override
    public OptionalLong position(TopicPartition partition) {
        return OptionalLong.of(positions.getOrDefault(partition, 0L));
    }

    @Override
    public Optional<Map<TopicPartition, String>> committedNotes(Set<TopicPartition> partitions) {
        return Optional.of(Map.copyOf(notes));
    }

    @Override
    public Set<TopicPartition> paused() {
        return Set.copyOf(paused);
    }

    @Override
    public Optional<WatermarkLog> watermarks(String name, Set<Integer> partitions) {
        return Optional.of(topic.watermarks);
    }

    @Override
    public long millis() {
        return System.currentTimeMillis();
    }

    @Override
    public void close() {}
}
