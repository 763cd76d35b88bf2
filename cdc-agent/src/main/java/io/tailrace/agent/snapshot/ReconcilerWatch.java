package io.tailrace.agent.snapshot;

import io.tailrace.agent.threads.OutageWaiter;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells from the reconcilers' committed offsets when they have merged a snapshot's events. It waits for none that has never run. */
final class ReconcilerWatch implements SnapshotPace.Readers {
    private static final Logger LOG = LoggerFactory.getLogger(ReconcilerWatch.class);
    private static final Duration POLL = Duration.ofMillis(50);

    private final Topics topics;
    private final OutageWaiter outages;
    private List<Long> starts = List.of();
    private boolean hasWarned;

    ReconcilerWatch(Topics topics, OutageWaiter outages) {
        this.topics = topics;
        this.outages = outages;
    }

    @Override
    public long millis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public void begin(String topic) {
        starts = ends(topic);
    }

    private List<Long> ends(String topic) {
        return outages.await(() -> topics.offsets().ends(topic));
    }

    @Override
    public void await(String topic, Duration limit) {
        List<Long> ends = ends(topic);
        Map<TopicPartition, Long> written = new HashMap<>();
        for (int partition = 0; partition < Math.min(ends.size(), starts.size()); partition++) {
            // The reconcilers commit no offset in a partition that has had nothing for them to read.
            if (ends.get(partition) > starts.get(partition)) {
                written.put(new TopicPartition(topic, partition), ends.get(partition));
            }
        }
        starts = ends;
        Deadline deadline = Deadline.after(limit);
        while (isUnmerged(written) && !deadline.hasPassed() && !outages.isStopping()) {
            outages.pause(POLL);
        }
    }

    private boolean isUnmerged(Map<TopicPartition, Long> ends) {
        String group = topics.names().reconciler();
        // Heartbeats give a reconciler an offset there, whatever else it has read.
        TopicPartition heartbeats = new TopicPartition(topics.names().control(), 0);
        Map<TopicPartition, Long> merged;
        try {
            merged = topics.offsets()
                    .committed(
                            group,
                            Stream.concat(Stream.of(heartbeats), ends.keySet().stream())
                                    .toList());
        } catch (UnavailableException e) {
            return true;
        } catch (SetupException e) {
            if (!hasWarned) {
                LOG.warn(
                        "Snapshots run at their full rate, and live changes may queue behind them. Let the agents describe the group {}. {}",
                        group,
                        e.getMessage());
            }
            hasWarned = true;
            return false;
        }
        return merged.containsKey(heartbeats)
                && ends.entrySet().stream().anyMatch(end -> merged.getOrDefault(end.getKey(), 0L) < end.getValue());
    }

    @Override
    public void pause(Duration time) {
        outages.pause(time);
    }
}
