package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore.Row;
import io.tailrace.sink.common.state.ConfirmedRows;
import io.tailrace.sink.common.state.HashedRows;
import io.tailrace.sink.common.state.PlaceWriters;
import io.tailrace.sink.common.state.PositionRecord;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.support.clocks.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the rows that a replay has not confirmed. It runs beside the writers, once every partition has reached its end.
 *
 * <p>A row that looks unconfirmed may only be new. So before it removes any, it starts a round: each partition reads to an
 * end that lies after that row's event, and stores what it has confirmed. No clock has a part in this.
 */
final class TopicSweep {
    private static final Logger LOG = LoggerFactory.getLogger(TopicSweep.class);
    private static final int SUSPECT_BYTES = 8 << 20;
    private static final int ROW_BYTES = 80;
    private static final int REMOVED_AT_ONCE = 1000;
    private static final long ASK_MILLIS = 100;

    /** The task's other sweeps wait meanwhile. */
    private static final Duration ROUND_WAIT = Duration.ofMinutes(2);

    private final TopicRecords state;
    private final ReplayRecord replay;
    private final boolean mayRemove;
    private final SinkMetrics metrics;
    private final List<ConfirmedRows> partitions;
    private final HashedRows confirmed = new HashedRows();
    private final List<Row> suspects = new ArrayList<>();
    private final Set<String> unswept = new TreeSet<>();
    private long suspectBytes;

    TopicSweep(TopicRecords state, ReplayRecord replay, boolean mayRemove, SinkMetrics metrics) {
        this.mayRemove = mayRemove;
        this.state = state;
        this.replay = replay;
        this.metrics = metrics;
        this.partitions = IntStream.range(0, replay.partitions())
                .mapToObj(partition -> new ConfirmedRows(state, replay.id(), partition, 0))
                .toList();
    }

    /** Returns the places that keep unconfirmed rows. Throws {@link CancellationException} if it is to be started again. */
    Set<String> run(long now) {
        load();
        if (confirmed.isEmpty() && state.positions(replay).values().stream().anyMatch(each -> each.setAside() > 0)) {
            // As with a wrong registry or converter. That must not empty a table.
            throw new TableBlockedException("No record of the topic could be read, so none is removed.");
        }
        for (String place : replay.stale()) {
            state.store().scan(place, page -> {
                stopIfInterrupted();
                for (Row row : page) {
                    if (!isConfirmed(place, row)) {
                        suspects.add(row);
                        suspectBytes += ROW_BYTES + row.address().length();
                    }
                }
                if (suspectBytes >= SUSPECT_BYTES) {
                    removeSuspects(place, now);
                }
            });
            removeSuspects(place, now);
        }
        return unswept;
    }

    private boolean isConfirmed(String place, Row row) {
        return confirmed.contains(ConfirmedRows.hash(place, row.address()));
    }

    private void removeSuspects(String place, long now) {
        List<Row> unconfirmed = new ArrayList<>(suspects);
        suspects.clear();
        suspectBytes = 0;
        if (unconfirmed.isEmpty() || unswept.contains(place) || isShared(place, now)) {
            return;
        }
        awaitRound();
        load();
        unconfirmed.removeIf(row -> isConfirmed(place, row));
        if (!mayRemove && !unconfirmed.isEmpty()) {
            unswept.add(place);
            return;
        }
        for (int at = 0; at < unconfirmed.size() && !isShared(place, now); at += REMOVED_AT_ONCE) {
            // The pages of a replay that has ended may be gone.
            requireCurrent(state.replay());
            List<Row> rows = unconfirmed.subList(at, Math.min(unconfirmed.size(), at + REMOVED_AT_ONCE));
            state.store().remove(place, rows);
            metrics.swept.addAndGet(rows.size());
        }
        LOG.info("Swept {} rows that {} lacks from {}", unconfirmed.size(), replay.topic(), place);
    }

    private boolean isShared(String place, long now) {
        Optional<ReplayRecord> other = PlaceWriters.other(state, replay, place, now);
        other.ifPresent(writer -> LOG.warn(
                "No row is removed from {}, because the connector {} writes {} there too.",
                place,
                writer.connector(),
                writer.topic()));
        return other.isPresent();
    }

    private void awaitRound() {
        ReplayRecord asked = requireCurrent(state.update(replay.id(), ReplayRecord::nextRound));
        Deadline deadline = Deadline.after(ROUND_WAIT);
        while (!state.isAnswered(asked)) {
            requireCurrent(deadline.hasPassed() ? null : state.replay());
            try {
                Thread.sleep(ASK_MILLIS);
            } catch (InterruptedException e) {
                throw new CancellationException();
            }
        }
    }

    private void load() {
        Map<Integer, PositionRecord> positions = state.positions(replay);
        for (int partition = 0; partition < partitions.size(); partition++) {
            PositionRecord position = positions.get(partition);
            if (position == null) {
                throw new CancellationException();
            }
            if (partitions.get(partition).readInto(confirmed) < position.pages()) {
                // Someone has removed a record. Without the topic's, the replay starts again.
                requireCurrent(state.replay());
                state.overwrite(state.key(), null);
                throw new CancellationException();
            }
        }
    }

    private ReplayRecord requireCurrent(@Nullable ReplayRecord held) {
        stopIfInterrupted();
        if (held == null || !held.id().equals(replay.id()) || held.done()) {
            throw new CancellationException();
        }
        return held;
    }

    private static void stopIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException();
        }
    }
}
