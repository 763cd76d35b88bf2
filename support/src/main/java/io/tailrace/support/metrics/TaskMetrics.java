package io.tailrace.support.metrics;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.slf4j.LoggerFactory;

/**
 * What a Connect task adds to its worker's metrics, which the worker removes when the task has stopped. A task that is
 * slow to stop, as while Kafka is down, holds the names after its successor has started. That must not fail the successor.
 */
public final class TaskMetrics {
    private record Pending(String name, String description, LongSupplier value) {}

    private final Deque<Pending> pending = new ArrayDeque<>();

    public void add(String name, String description, LongSupplier value) {
        pending.add(new Pending(name, description, value));
    }

    /**
     * Registers those that it can. A task calls this at its start, and then at each turn.
     *
     * @param pluginMetrics gives the context's {@code PluginMetrics}, a class that an older worker lacks
     */
    public void register(Supplier<Object> pluginMetrics) {
        try {
            while (!pending.isEmpty()) {
                PluginMetrics metrics = (PluginMetrics) pluginMetrics.get();
                Pending next = pending.getFirst();
                Measurable reading = (config, now) -> (double) next.value().getAsLong();
                metrics.addMetric(metrics.metricName(next.name(), next.description(), new LinkedHashMap<>()), reading);
                pending.removeFirst();
            }
        } catch (IllegalArgumentException | IllegalStateException takenOrClosed) {
            // The next turn tries again.
        } catch (NoSuchMethodError | NoClassDefFoundError e) {
            pending.clear();
            LoggerFactory.getLogger(TaskMetrics.class).info("The connector's own metrics need Connect 4.1 or later.");
        }
    }
}
