package io.tailrace.reconciler.process;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.Ring;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.metrics.FolderSize;
import io.tailrace.support.metrics.Monitored;
import io.tailrace.support.metrics.Scrape;
import io.tailrace.support.metrics.TableCounter;
import io.tailrace.support.metrics.ThrottledLog;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The process's metrics, health and warnings, over all its tasks. Heartbeats reach a task behind the changes that went before them, so its
 * lag is the age of the latest that it has read, and an idle pipeline has none.
 */
public final class ReconcilerMonitor implements Monitored {

    private static final Logger LOG = LoggerFactory.getLogger(ReconcilerMonitor.class);

    /** A process with no task is a spare, unless it has lost its tasks to a failure this recently. */
    private static final Duration RECENT = Duration.ofMinutes(1);

    /** @param silent whether its agent is, for each node */
    private record Reading(long upTo, Map<UUID, Boolean> silent) {}

    public final TableCounter changes = new TableCounter();
    public final TableCounter rowEvents = new TableCounter();
    public final TableCounter parked = new TableCounter();
    public final TableCounter heldBack = new TableCounter();
    public final TaskGauges gauges;

    private final InstantSource clock;
    private final ThrottledLog warnings;
    private final Path stateDir;
    private final long startedAt;
    private final Map<Integer, Reading> tasks = new HashMap<>();
    private final Map<Integer, Map<String, String>> blocked = new HashMap<>();
    private Supplier<Optional<String>> servers = Optional::empty;
    private long lastKnown;
    private boolean running;
    private long failures;
    private long failedAt;
    private String failure = "";

    public ReconcilerMonitor(InstantSource clock, Path stateDir) {
        this.clock = clock;
        this.gauges = new TaskGauges(clock);
        this.warnings = new ThrottledLog(clock, Duration.ofSeconds(10));
        this.stateDir = stateDir;
        this.startedAt = clock.millis();
    }

    /** Counts and logs what goes wrong with single changes: each kind at once, and then at most every ten seconds. */
    public synchronized void warn(String what, @Nullable String reason) {
        warnings.add(what, total -> LOG.warn("{} ({} so far): {}", what, total, reason));
    }

    /** Logs the counts that have grown since they were last logged. */
    public synchronized void flushWarnings() {
        warnings.logDue();
    }

    public void addTable(TableName table) {
        List.of(changes, rowEvents, parked, heldBack).forEach(counter -> counter.startAtZero(table));
    }

    public synchronized void opened(int partition) {
        tasks.put(partition, new Reading(readUpTo(), Map.of()));
    }

    /** @param ring empty in any task but the first */
    public synchronized void read(int partition, long heardAt, Ring ring) {
        Map<UUID, Boolean> silent = new HashMap<>();
        ring.nodes().forEach(node -> silent.put(node, ring.isSilent(node)));
        tasks.put(partition, new Reading(heardAt, silent));
    }

    public synchronized void closed(int partition) {
        lastKnown = readUpTo();
        tasks.remove(partition);
        blocked.remove(partition);
        gauges.closed(partition);
    }

    /** @param reasons why one task cannot use each of these topics */
    public synchronized void blocked(int partition, Map<String, String> reasons) {
        blocked.put(partition, reasons);
    }

    /** @param problem why the process cannot reach or use its servers, while that is so */
    public synchronized void servers(Supplier<Optional<String>> problem) {
        servers = problem;
    }

    private Map<String, String> blockedTopics() {
        Map<String, String> all = new TreeMap<>();
        blocked.values().forEach(all::putAll);
        return all;
    }

    /** Whether Kafka Streams has all the tasks that it was given under way. */
    public synchronized void running(boolean isRunning) {
        lastKnown = readUpTo();
        running = isRunning;
    }

    public synchronized void retried(String reason) {
        failures++;
        failedAt = clock.millis();
        failure = reason;
    }

    private boolean hasJustFailed() {
        return failures > 0 && !Interval.hasElapsed(RECENT, failedAt, clock.millis());
    }

    /** 0 while it is not known. */
    private long readUpTo() {
        return tasks.values().stream()
                .mapToLong(Reading::upTo)
                .min()
                .orElse(running && !hasJustFailed() ? clock.millis() : lastKnown);
    }

    @Override
    public synchronized Duration lag() {
        long upTo = readUpTo();
        return Duration.ofMillis(Math.max(0, clock.millis() - (upTo == 0 ? startedAt : upTo)));
    }

    @Override
    public synchronized Optional<String> problem(boolean lagsTooMuch) {
        if (readUpTo() != 0 && !lagsTooMuch) {
            return blockedTopics().values().stream().reduce((one, other) -> one + " " + other);
        }
        String state = readUpTo() == 0
                ? "The reconciler has read no heartbeat since its start, " + lag().toSeconds() + " s ago. "
                : "The reconciler is " + lag().toSeconds() + " s behind. ";
        String cause = running
                ? "It is working off a backlog, or no agent runs."
                : "It is joining its group, or restoring its state.";
        return Optional.of(state + servers.get().orElse(hasJustFailed() ? failure : cause));
    }

    @Override
    public void writeTo(Scrape scrape) {
        changes.writeTo(scrape.counter("tailrace_reconciler_changes_total", "Change events read, of all replicas."));
        rowEvents.writeTo(scrape.counter("tailrace_reconciler_row_events_total", "Row events sent."));
        parked.writeTo(scrape.counter("tailrace_reconciler_parked_total", "Changes parked."));
        heldBack.writeTo(scrape.counter(
                "tailrace_reconciler_held_back_total",
                "Tries to send a row event that Kafka or the registry refused."));
        gauges.writeTo(scrape);
        writeTasks(scrape);
        scrape.gauge("tailrace_reconciler_state_bytes", "Size of state.dir.").add((double) FolderSize.of(stateDir));
        scrape.gauge("tailrace_reconciler_disk_free_bytes", "Free space on the disk of state.dir.")
                .add((double) stateDir.toFile().getUsableSpace());
        scrape.gauge("tailrace_reconciler_disk_size_bytes", "The size of that disk.")
                .add((double) stateDir.toFile().getTotalSpace());
    }

    private synchronized void writeTasks(Scrape scrape) {
        scrape.gauge("tailrace_reconciler_tasks", "The partitions that this process merges.")
                .add(tasks.size());
        scrape.counter(
                        "tailrace_reconciler_retries_total",
                        "Returns to the last commit, because a server was unavailable.")
                .add((double) failures);
        Scrape.Family denied =
                scrape.gauge("tailrace_reconciler_topic_blocked", "1 for each topic that Kafka does not let it use.");
        blockedTopics().keySet().forEach(topic -> denied.add(1, "topic", topic));
        Scrape.Family silent = scrape.gauge(
                "tailrace_reconciler_node_silent",
                "For each node of the ring, 1 if other agents speak and its own does not.");
        tasks.values()
                .forEach(task -> task.silent().forEach((node, is) -> silent.add(is ? 1 : 0, "node", node.toString())));
    }
}
