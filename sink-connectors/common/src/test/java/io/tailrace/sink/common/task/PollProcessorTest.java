package io.tailrace.sink.common.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.worker.WorkerAccess;
import io.tailrace.sink.contract.Events;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.Test;

class PollProcessorTest {
    private static final SinkRecord ROW = new Events("k", "t").key("p", "int").upsert(1, 1);

    private long now;
    private boolean isCommitRequested;
    private final SinkTaskContext context = (SinkTaskContext) Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SinkTaskContext.class, WorkerAccess.class},
            (proxy, method, arguments) -> {
                isCommitRequested |= method.getName().equals("requestCommit");
                if (method.getName().equals("pluginMetrics")) {
                    throw new IllegalStateException("There are none here");
                }
                return method.getName().equals("millis") ? now : null;
            });
    private final PollProcessor processor = new PollProcessor(
            new SinkSettings(SinkSettings.shared(), Map.of()), context, Discarding::new, () -> null, () -> null, null);

    private static final class Discarding implements TargetWriter {
        @Override
        public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {}

        @Override
        public void close() {}
    }

    private boolean commitsAfterPut(long at, SinkRecord... records) {
        now = at;
        isCommitRequested = false;
        processor.put(List.of(records));
        return isCommitRequested;
    }

    @Test
    void commitsAtMostOnceASecondAndAlwaysAfterTheLastRecord() {
        assertThat(commitsAfterPut(5000)).isFalse();
        assertThat(commitsAfterPut(5100, ROW)).isTrue();
        assertThat(commitsAfterPut(5400, ROW)).isFalse();
        assertThat(commitsAfterPut(5500)).isFalse();
        assertThat(commitsAfterPut(6100)).isTrue();
        assertThat(commitsAfterPut(9000)).isFalse();
        processor.stop();
    }
}
