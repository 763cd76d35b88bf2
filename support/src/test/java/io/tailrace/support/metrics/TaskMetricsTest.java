package io.tailrace.support.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.internals.PluginMetricsImpl;
import org.junit.jupiter.api.Test;

class TaskMetricsTest {
    @Test
    void aSuccessorGetsItsMetricsOnceTheTaskBeforeItHasStopped() throws IOException {
        try (Metrics worker = new Metrics()) {
            MetricName rows = worker.metricName("rows", "plugins");
            PluginMetricsImpl before = new PluginMetricsImpl(worker, Map.of());
            PluginMetricsImpl after = new PluginMetricsImpl(worker, Map.of());
            counting(1).register(() -> before);
            TaskMetrics successor = counting(2);

            successor.register(() -> after);
            assertThat(worker.metric(rows).metricValue()).isEqualTo(1.0);

            before.close();
            successor.register(() -> after);
            assertThat(worker.metric(rows).metricValue()).isEqualTo(2.0);
        }
    }

    private static TaskMetrics counting(long rows) {
        TaskMetrics metrics = new TaskMetrics();
        metrics.add("rows", "Rows.", () -> rows);
        return metrics;
    }
}
