package io.tailrace.pipeline.topics;

import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at a prefix's topics every second, on a thread of its own, since a client that has lost one only waits. */
public final class TopicWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private final TopicAdmin admin;
    private final AtomicReference<TopicNames> names;
    private final Uuid controlId;
    private final Set<String> asked = ConcurrentHashMap.newKeySet();
    private final List<BiConsumer<Map<String, TopicState>, Map<String, TopicState>>> listeners =
            new CopyOnWriteArrayList<>();
    private final List<Runnable> afterEachLook = new CopyOnWriteArrayList<>();
    private final Map<String, Long> logStarts = new ConcurrentHashMap<>();
    private CompletableFuture<?> logStartsAnswered = CompletableFuture.completedFuture(null);
    private volatile Map<String, TopicState> view = Map.of();
    private volatile @Nullable String problem;
    private volatile boolean findsAll;
    private volatile boolean isOutdated;
    private volatile boolean isClosed;

    TopicWatch(TopicAdmin admin, AtomicReference<TopicNames> names, Uuid controlId) {
        this.admin = admin;
        this.names = names;
        this.controlId = controlId;
    }

    void start() {
        Thread thread = new Thread(this::run, "topic-watch");
        thread.setDaemon(true);
        thread.start();
    }

    /** From now on the view has every change and row topic. The listener gets each view before and after a change. */
    public synchronized void findAll(BiConsumer<Map<String, TopicState>, Map<String, TopicState>> listener) {
        findsAll = true;
        listener.accept(Map.of(), look());
        listeners.add(listener);
    }

    /** Runs on the watch's thread, until it is closed. */
    public void afterEachLook(Runnable task) {
        afterEachLook.add(task);
    }

    /** Has the next look ask for a topic by name, which tells one that is hidden from one that is missing. */
    public void askFor(String topic) {
        asked.add(topic);
    }

    /** The topics that existed at the last look. The instance stays the same until something changes. */
    public Map<String, TopicState> view() {
        return view;
    }

    /** A recent {@link TopicOffsets#logStart} of a row topic of this name, if Kafka has told one. It needs {@link #findAll}. */
    public Optional<Long> logStart(String rowTopic) {
        return Optional.ofNullable(logStarts.get(rowTopic));
    }

    /** Why the last look failed, if it did. */
    public Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    boolean isOutdated() {
        return isOutdated;
    }

    /** Looks at once. Throws as {@link Topics} does. */
    public synchronized Map<String, TopicState> look() {
        TopicNames known = Objects.requireNonNull(names.get());
        Set<String> wanted = new HashSet<>(asked);
        asked.removeAll(wanted);
        wanted.addAll(view.keySet());
        wanted.addAll(List.of(known.control(), known.repartition()));
        if (findsAll) {
            admin.list().stream().filter(known::isOfATable).forEach(wanted::add);
        }
        Map<String, TopicState> before = view;
        Map<String, TopicState> now = Map.copyOf(admin.describe(wanted));
        if (!now.equals(before)) {
            TopicState control = now.get(known.control());
            if (control == null
                    || !(control.isHidden() || control.id().equals(controlId))
                    || !now.getOrDefault(known.repartition(), TopicState.HIDDEN).isHidden()) {
                isOutdated = true;
            }
            names.updateAndGet(old -> old.among(now.keySet()));
            view = now;
            listeners.forEach(listener -> listener.accept(before, now));
        }
        if (findsAll && logStartsAnswered.isDone()) {
            askForLogStarts(known);
        }
        return view;
    }

    /** Without waiting, since a partition that has no leader would hold up the watch. A topic that fails is asked for again. */
    private void askForLogStarts(TopicNames known) {
        logStarts.keySet().retainAll(view.keySet());
        List<TopicPartition> partitions = view.entrySet().stream()
                .filter(topic -> known.isRows(topic.getKey()))
                .flatMap(topic ->
                        TopicOffsets.partitions(topic.getKey(), topic.getValue().partitions()).stream())
                .toList();
        logStartsAnswered = CompletableFuture.allOf(
                TopicOffsets.sumsLater(admin, partitions, OffsetSpec.earliest()).entrySet().stream()
                        .map(sum -> sum.getValue().thenAccept(start -> logStarts.put(sum.getKey(), start)))
                        .toArray(CompletableFuture<?>[]::new));
    }

    private void run() {
        try {
            while (!isClosed) {
                try {
                    look();
                    problem = null;
                    afterEachLook.forEach(Runnable::run);
                } catch (TailraceException | KafkaException e) {
                    if (problem == null && !isClosed) {
                        LOG.warn("Cannot check the topics: {}", e.getMessage());
                    }
                    problem = String.valueOf(e.getMessage());
                }
                LockSupport.parkNanos(INTERVAL.toNanos());
            }
        } finally {
            // Should anything else end this thread, its owner starts over with another.
            isOutdated = true;
        }
    }

    @Override
    public void close() {
        isClosed = true;
    }
}
