package io.tailrace.sink.common.watermarks;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.healing.Healer;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a task's progress into the target. The task with a topic's first partition adds the other tasks' {@link TaskShares}, and
 * stores the table's watermark. A target that refuses is asked again later.
 */
final class WatermarkWriter {
    private static final Logger LOG = LoggerFactory.getLogger(WatermarkWriter.class);
    private static final Duration REFUSAL_PAUSE = Duration.ofSeconds(15);

    enum Outcome {
        UNCHANGED,
        CHANGED,
        /** The healer must check the target first. */
        AWAITS_CHECK
    }

    private final AssignedTopics assignment;
    private final @Nullable Healer healer;
    private final WatermarkStore store;
    private final TaskShares shares;
    private String refusal = "";
    private long refusedAt;
    private long advancedAt;
    private long readSharesAt;

    WatermarkWriter(AssignedTopics assignment, @Nullable Healer healer, WatermarkStore store, TaskShares shares) {
        this.assignment = assignment;
        this.healer = healer;
        this.store = store;
        this.shares = shares;
    }

    boolean isUnableToShare() {
        return healer == null && !refusal.isEmpty();
    }

    /** Whether this task is ahead of another one, in a table whose watermark it stores. */
    boolean awaitsOthers(Map<String, CopyProgress> copies) {
        return copies.entrySet().stream().anyMatch(each -> {
            Set<Integer> partitions = partitionsOf(each.getKey());
            return partitions.contains(0)
                    && partitions.size() < each.getValue().copy().partitions()
                    && each.getValue().isAhead(partitions);
        });
    }

    /** @param copies by topic */
    Outcome write(Map<String, CopyProgress> copies, Function<String, TableName> tableOf, long now) {
        if (isUnableToShare() && !mayTry(now)) {
            return Outcome.UNCHANGED;
        }
        Map<TaskShares.Part, Long> own = new HashMap<>();
        Map<String, CopyProgress> led = new HashMap<>();
        copies.forEach((topic, progress) -> {
            if (partitionsOf(topic).contains(0)) {
                led.put(topic, progress);
            } else {
                progress.share(own);
            }
        });
        shares.write(own);
        Map<TaskShares.Part, Long> others = awaitsOthers(led) ? readOthers(now) : Map.of();
        Map<String, WatermarkStore.TableMark> news = new HashMap<>();
        led.forEach((topic, progress) ->
                progress.news(tableOf.apply(topic), others).ifPresent(mark -> news.put(topic, mark)));
        return news.isEmpty() ? Outcome.UNCHANGED : store(led, news, now);
    }

    /** Reads less and less often while another task is stuck. */
    private Map<TaskShares.Part, Long> readOthers(long now) {
        Duration pause = Duration.ofMillis(Math.min(1000, Math.abs(now - advancedAt) / 16));
        if (!Interval.hasElapsed(pause, readSharesAt, now)) {
            return Map.of();
        }
        readSharesAt = now;
        return shares.readOthers();
    }

    private Outcome store(Map<String, CopyProgress> led, Map<String, WatermarkStore.TableMark> news, long now) {
        advancedAt = now;
        boolean isAsLeft = false;
        if (mayTry(now)) {
            if (healer != null
                    && !healer.hasJustChecked()
                    && news.values().stream().anyMatch(mark -> mark.isFirst() && mark.time() != null)) {
                // A first watermark vouches for the table as it finds it.
                healer.checkAtOnce();
                return Outcome.AWAITS_CHECK;
            }
            try {
                isAsLeft = store.put(List.copyOf(news.values()));
                refusal = "";
            } catch (TableBlockedException e) {
                refused(e, now);
            }
        }
        if (!isAsLeft && refusal.isEmpty()) {
            // The check comes before the next step, and starts a replay if rows have gone too.
            Optional.ofNullable(healer).ifPresent(Healer::checkAtOnce);
            led.values().forEach(CopyProgress::forgetTold);
            return Outcome.UNCHANGED;
        }
        news.forEach((topic, mark) -> {
            CopyProgress progress = requireNonNull(led.get(topic));
            progress.told(mark);
            if (!refusal.isEmpty()) {
                progress.forgetTold();
            }
            if (!isUnableToShare()) {
                requireNonNull(assignment.get(topic)).watermark(progress.told());
            }
        });
        return Outcome.CHANGED;
    }

    void refused(RuntimeException cause, long now) {
        String reason = String.valueOf(cause.getMessage());
        if (!reason.equals(refusal)) {
            LOG.warn("Cannot store watermarks in the target. Its rows keep flowing. {}", reason);
        }
        refusal = reason;
        refusedAt = now;
    }

    private boolean mayTry(long now) {
        return refusal.isEmpty() || Interval.hasElapsed(REFUSAL_PAUSE, refusedAt, now);
    }

    private Set<Integer> partitionsOf(String topic) {
        return requireNonNull(assignment.get(topic)).cursors.keySet();
    }
}
