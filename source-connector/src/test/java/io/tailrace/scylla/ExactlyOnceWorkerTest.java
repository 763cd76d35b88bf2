package io.tailrace.scylla;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.support.errors.SetupException;
import java.util.Map;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.stats.Max;
import org.junit.jupiter.api.Test;

class ExactlyOnceWorkerTest {
    @Test
    void aTaskDoesNotStartWhereSourcesHaveTransactions() {
        JmxReporter reporter = new JmxReporter();
        reporter.contextChange(new KafkaMetricsContext("kafka.connect"));
        try (Metrics worker = new Metrics()) {
            worker.addReporter(reporter);
            Map<String, String> task = Map.of("connector", "scylla", "task", "0");
            worker.addMetric(worker.metricName("source-record-poll-total", "source-task-metrics", task), new Max());
            assertThatCode(ExactlyOnceWorker::refuse).doesNotThrowAnyException();

            worker.addMetric(worker.metricName("transaction-size-max", "source-task-metrics", task), new Max());

            assertThatThrownBy(() -> new ScyllaSourceTask().start(Map.of()))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining("exactly.once.source.support");
        }
    }
}
