package io.tailrace.reconciler.streams;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.TaskId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says how much of its changelog a task had to read before it could merge, and when a standby is ready. */
final class RestorationLog implements StateRestoreListener, StandbyUpdateListener {
    private static final Logger LOG = LoggerFactory.getLogger(RestorationLog.class);

    /** These take well under a second. */
    private static final long FEW_RECORDS = 10_000;

    private final Set<Integer> readyStandbys = ConcurrentHashMap.newKeySet();

    @Override
    public void onRestoreStart(TopicPartition changelog, String store, long from, long until) {
        if (until - from >= FEW_RECORDS) {
            LOG.info("Partition {} is reading up to {} records of its changelog", changelog.partition(), until - from);
        }
    }

    @Override
    public void onBatchRestored(TopicPartition changelog, String store, long offset, long records) {}

    @Override
    public void onRestoreEnd(TopicPartition changelog, String store, long records) {
        LOG.info("Partition {} starts here, after reading {} records of its changelog", changelog.partition(), records);
    }

    @Override
    public void onUpdateStart(TopicPartition changelog, String store, long from) {}

    @Override
    public void onBatchLoaded(
            TopicPartition changelog, String store, TaskId task, long offset, long records, long end) {
        if (end >= offset && end - offset < FEW_RECORDS && readyStandbys.add(changelog.partition())) {
            LOG.info("Partition {} has a standby here, which has caught up", changelog.partition());
        }
    }

    @Override
    public void onUpdateSuspended(TopicPartition changelog, String store, long offset, long end, SuspendReason reason) {
        readyStandbys.remove(changelog.partition());
    }
}
