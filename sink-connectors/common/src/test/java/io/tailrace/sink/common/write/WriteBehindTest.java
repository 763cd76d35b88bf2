package io.tailrace.sink.common.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tailrace.sink.common.RowSinkTask;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.contract.Events;
import io.tailrace.sink.contract.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Acknowledged first, while a large poll is written on another thread. The target is a fake that injects faults. */
class WriteBehindTest {
    private static final Events EVENTS = new Events("k", "t").key("p", "int");

    private static final TopicPartition ROWS = new TopicPartition("rows", 0);

    private final BlockingQueue<Runnable> answers = new LinkedBlockingQueue<>();
    private boolean comparesVersions = true;
    private final Set<Object> held = ConcurrentHashMap.newKeySet();
    private final RowSinkTask<SinkSettings> task = new RowSinkTask<>() {
        @Override
        protected SinkSettings settings(Map<String, String> settings) {
            return new SinkSettings(SinkSettings.shared(), settings);
        }

        @Override
        protected TargetWriter newWriter(SinkSettings settings) {
            return new Target();
        }
    };
    private final Sink sink = new Sink(task, Map.of(), false);

    private final class Target implements TargetWriter {
        @Override
        public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
            await().pollInSameThread().until(answers::poll, Objects::nonNull).run();
            events.forEach(event -> held.add(event.identity()));
        }

        @Override
        public boolean comparesVersions() {
            return comparesVersions;
        }

        @Override
        public void close() {}
    }

    @AfterEach
    void stop() {
        sink.close();
    }

    @Test
    void offsetsWaitAtTheStartOfWhatIsStillBeingWritten() {
        task.put(poll(1000, 500));

        assertThat(held).isEmpty();
        assertThat(committable(0, 1500)).isEqualTo(1000);
        assertThat(committable(1, 77)).isEqualTo(77);

        answers.add(() -> {});
        task.put(List.of());

        assertThat(held).hasSize(500);
        assertThat(committable(0, 1500)).isEqualTo(1500);
    }

    @Test
    void aWriteThatMeetsAnOutageIsRepeatedBeforeAnyLaterOne() {
        answers.addAll(List.of(
                WriteBehindTest::outage,
                WriteBehindTest::outage,
                () -> {},
                () -> assertThat(held).hasSize(500)));
        task.put(poll(0, 500));

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> task.put(poll(500, 3))).isInstanceOf(RetriableException.class);
            assertThat(committable(0, 500)).isZero();
        }
        task.put(poll(500, 3));

        assertThat(held).hasSize(503);
        assertThat(committable(0, 503)).isEqualTo(503);
    }

    @Test
    void twoPollsOfInsertsOverlapAndOffsetsWaitForTheEarlier() {
        task.put(poll(0, 500));
        task.put(poll(500, 500));
        assertThat(committable(0, 1000)).isZero();

        answers.addAll(List.of(() -> {}, () -> {}));
        task.put(poll(1000, 500));

        assertThat(committable(0, 1500)).isEqualTo(500);
        answers.add(() -> {});
        task.put(List.of());
        assertThat(held).hasSize(1500);
    }

    /** Monotonic, however briefly the target remembers deletes. */
    @Test
    void aPollWithADeleteWaitsForTheOneBefore() {
        answers.add(WriteBehindTest::outage);
        task.put(poll(0, 500));
        List<SinkRecord> next = new ArrayList<>(poll(500, 500));
        next.add(EVENTS.tombstone(2, 1));

        assertThatThrownBy(() -> task.put(next)).isInstanceOf(RetriableException.class);
    }

    @Test
    void pollsNeverOverlapForATargetWithoutVersions() {
        comparesVersions = false;
        WriteBehind writes = new WriteBehind(Target::new);
        answers.add(WriteBehindTest::outage);
        writes.write(batch(poll(0, 500)), false, outcome -> {});

        assertThatThrownBy(() -> writes.write(batch(poll(500, 500)), false, outcome -> {}))
                .isInstanceOf(TargetUnavailableException.class);
        writes.close();
    }

    @Test
    void aBlockedWriteLeavesItsOffsetUncommitted() {
        answers.add(() -> {
            throw new TableBlockedException("The table is locked.");
        });
        task.put(poll(0, 500));
        task.put(List.of());

        assertThat(committable(0, 500)).isZero();
    }

    @Test
    void aRefusedPollThatARebalanceDropsIsNotCommittedUntilItIsReadAgain() {
        answers.add(WriteBehindTest::outage);
        assertThatThrownBy(() -> task.put(poll(100, 10))).isInstanceOf(RetriableException.class);
        task.close(List.of(ROWS));
        task.put(List.of());
        assertThat(task.preCommit(Map.of(ROWS, new OffsetAndMetadata(110)))).isEmpty();

        answers.add(() -> {});
        task.put(poll(100, 10));
        assertThat(committable(0, 110)).isEqualTo(110);
    }

    /** Connect offers a refused poll again after a rebalance if a transform has renamed its topic. */
    @Test
    void nothingOfARevokedPartitionIsTriedAgain() {
        answers.add(WriteBehindTest::outage);
        task.put(poll(0, 500));
        List<SinkRecord> refused = poll(500, 3);
        assertThatThrownBy(() -> task.put(refused)).isInstanceOf(RetriableException.class);
        task.close(List.of(ROWS));

        answers.addAll(List.of(() -> {}, () -> {}));
        task.put(refused);

        assertThat(held).isEmpty();
        assertThat(task.preCommit(Map.of(ROWS, new OffsetAndMetadata(503)))).isEmpty();
    }

    private static void outage() {
        throw new TargetUnavailableException("The target is away.");
    }

    private static List<SinkRecord> poll(int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(offset -> {
                    SinkRecord event = EVENTS.upsert(1, offset);
                    return new SinkRecord(
                            "rows", 0, event.keySchema(), event.key(), event.valueSchema(), event.value(), offset);
                })
                .toList();
    }

    private long committable(int partition, long handedOver) {
        TopicPartition source = new TopicPartition("rows", partition);
        return task.preCommit(Map.of(source, new OffsetAndMetadata(handedOver)))
                .get(source)
                .offset();
    }

    private static PolledBatch batch(List<SinkRecord> poll) {
        return new PolledBatch(poll, new SinkEventReader(), false, new SinkSettings(SinkSettings.shared(), Map.of()));
    }
}
