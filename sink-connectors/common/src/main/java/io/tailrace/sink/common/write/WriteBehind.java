package io.tailrace.sink.common.write;

import io.tailrace.sink.common.spi.TargetWriter;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Writes a large poll on another thread, while the task's thread fetches and decodes the next. Polls land in order,
 * except that two which only insert may be under way at once, so that one is sent while the other waits for the disk.
 *
 * <p><b>Acknowledged first:</b> offsets are held at the start of a poll until the task has taken its outcome.
 */
public final class WriteBehind {
    /** A full poll of a worker with Kafka's defaults. It shows that more is waiting, which is worth reading meanwhile. */
    private static final int LARGE_POLL = 500;

    private record Unfinished(PolledBatch batch, WriterThread writer) {}

    private final Supplier<TargetWriter> writers;
    private final WriterThread first;
    private final boolean needsEveryVersion;
    private final boolean comparesVersions;
    private final Deque<Unfinished> unfinished = new ArrayDeque<>();
    private @Nullable WriterThread second;

    public WriteBehind(Supplier<TargetWriter> writers) {
        TargetWriter writer = writers.get();
        this.writers = writers;
        this.first = new WriterThread(writer);
        this.needsEveryVersion = writer.needsEveryVersion();
        this.comparesVersions = writer.comparesVersions();
    }

    public boolean needsEveryVersion() {
        return needsEveryVersion;
    }

    public boolean isBusy() {
        return !unfinished.isEmpty();
    }

    /**
     * If this throws, it has not taken the batch, and an earlier one that failed is written again by the next call.
     *
     * @param mustWait whether its outcome is needed in this call
     * @param taker gets each outcome once, in order, in this call or a later one
     */
    public void write(PolledBatch batch, boolean mustWait, Consumer<PolledBatch.Outcome> taker) {
        boolean isLarge = !mustWait && batch.size() >= LARGE_POLL;
        boolean mayOverlap = isLarge
                && comparesVersions
                && batch.onlyInserts()
                && isBusy()
                && unfinished.getLast().batch().onlyInserts();
        finish(mayOverlap ? 1 : 0, taker);
        WriterThread writer = freeWriter();
        if (isLarge) {
            unfinished.add(new Unfinished(batch, writer));
            writer.start(batch);
        } else {
            taker.accept(writer.finish(batch));
        }
    }

    /** Waits until nothing is under way. */
    public void finish(Consumer<PolledBatch.Outcome> taker) {
        finish(0, taker);
    }

    private void finish(int left, Consumer<PolledBatch.Outcome> taker) {
        while (unfinished.size() > left) {
            Unfinished oldest = unfinished.getFirst();
            taker.accept(oldest.writer().finish(oldest.batch()));
            unfinished.removeFirst();
        }
    }

    private WriterThread freeWriter() {
        if (!isBusy() || !unfinished.getFirst().writer().equals(first)) {
            return first;
        }
        if (second == null) {
            second = new WriterThread(writers.get());
        }
        return second;
    }

    /** Takes each offset back to the start of what is still being written. */
    public void holdBack(Map<TopicPartition, OffsetAndMetadata> offsets) {
        for (Unfinished poll : unfinished) {
            poll.batch()
                    .firstOffsets()
                    .forEach((partition, start) -> offsets.computeIfPresent(
                            partition,
                            (unused, offset) -> offset.offset() > start ? new OffsetAndMetadata(start) : offset));
        }
    }

    /** The first offset of the partition that is still being written, or the greatest there is. */
    public long firstUnfinished(TopicPartition partition) {
        return unfinished.stream()
                .mapToLong(poll -> poll.batch().firstOffsets().getOrDefault(partition, Long.MAX_VALUE))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Writes no more of these partitions, and returns those of them that had something unfinished. */
    public Set<TopicPartition> abandon(Collection<TopicPartition> partitions) {
        Set<TopicPartition> abandoned = new HashSet<>();
        for (Unfinished poll : unfinished) {
            poll.batch().abandon(partitions);
            partitions.stream().filter(poll.batch().firstOffsets()::containsKey).forEach(abandoned::add);
        }
        return abandoned;
    }

    public void close() {
        first.close();
        if (second != null) {
            second.close();
        }
    }
}
