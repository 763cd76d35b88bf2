package io.tailrace.pipeline.watermarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.tables.TableName;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.support.errors.SetupException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class WatermarkLogTest {
    private static final TopicPartition ROWS = new TopicPartition("cdc-rows.k.t", 0);
    private static final String ID = "id";

    private final WatermarkLog log = new WatermarkLog();

    private static Watermark mark(int task, int writers, long time, long offset, long clock) {
        return new Watermark(
                new Watermark.Key(ROWS.topic(), 0, task), new TableName("k", "t"), ID, time, offset, writers, 2, clock);
    }

    private static ConsumerRecord<byte[], byte[]> record(byte[] key, byte[] value) {
        return new ConsumerRecord<>("cdc-watermarks", 0, 0, key, value);
    }

    @Test
    void aReaderHasTheTimeOfTheLastOffsetThatItHasPassed() {
        log.take(mark(0, 1, 100, 5, 0), 0);
        log.take(mark(0, 1, 200, 9, 0), 0);

        assertThat(LongStream.of(4, 5, 8, 9).map(position -> log.timeAt(ROWS, ID, position)))
                .containsExactly(0L, 100L, 100L, 200L);
        assertThat(log.offsetAt(ROWS, ID, 100)).hasValue(5);
        assertThat(log.offsetAt(ROWS, ID, 101)).hasValue(9);
        assertThat(log.offsetAt(ROWS, ID, 201)).isEmpty();
        assertThat(log.timeAt(ROWS, "a topic that was made again", 9)).isZero();
    }

    @Test
    void aTickCountsOnlyForItsOwnClockAndAtTheEndOfTheTopic() {
        log.take(mark(0, 1, 100, 5, 7), 0);
        log.take(Watermark.tick(0, 7, 300), 0);
        assertThat(log.timeAt(ROWS, ID, 5)).isEqualTo(100);

        log.reachedEnd(0);
        assertThat(log.timeAt(ROWS, ID, 5)).isEqualTo(300);

        log.take(Watermark.tick(0, 8, 400), 0);
        log.reachedEnd(0);
        log.take(mark(0, 1, 300, 5, Watermark.NO_CLOCK), 0);
        log.take(Watermark.tick(0, 7, 500), 0);
        log.reachedEnd(0);
        assertThat(log.timeAt(ROWS, ID, 5)).isEqualTo(300);
    }

    @Test
    void aPartitionWithSeveralWritersNeedsThemAll() {
        log.take(mark(0, 2, 200, 5, 0), 0);
        assertThat(log.timeAt(ROWS, ID, 99)).isZero();

        log.take(mark(1, 2, 100, 8, 0), 1);

        assertThat(log.timeAt(ROWS, ID, 99)).isEqualTo(100);
        assertThat(log.offsetAt(ROWS, ID, 100)).hasValue(8);
        assertThat(log.withheld(ROWS, ID)).isEqualTo(4);
    }

    @Test
    void aReaderAtAnyDistanceGetsATimeThatIsTrueAndNotMuchTooOld() {
        long last = 20_000;
        LongStream.rangeClosed(1, last).forEach(n -> log.take(mark(0, 1, n, n, 0), 0));

        for (long position = 1; position <= last; position++) {
            long time = log.timeAt(ROWS, ID, position);
            assertThat(time).isBetween(Math.max(1, position - (last - position)), position);
        }
    }

    @Test
    void aRecordOfVersionOneOpensAndATombstoneWithdrawsIt() {
        byte[] key = HexFormat.of().parseHex("0000000001186364632d726f77732e6b2e740000");
        byte[] value = HexFormat.of().parseHex("000000000202026b0274046964c8010a02040e");
        WatermarkFormat format = new WatermarkFormat(
                new SchemaRegistry() {
                    @Override
                    public int register(String subject, Schema schema) {
                        return subject.endsWith("-key") ? 1 : 2;
                    }

                    @Override
                    public Schema schema(int id) {
                        throw new UnsupportedOperationException();
                    }

                    @Override
                    public List<Integer> versions(String subject) {
                        return List.of();
                    }
                },
                "cdc-watermarks");
        assertThat(format.key(mark(0, 1, 100, 5, 7).key())).isEqualTo(key);
        assertThat(format.value(mark(0, 1, 100, 5, 7))).isEqualTo(value);

        log.take(record(key, value));
        assertThat(log.timeAt(ROWS, ID, 5)).isEqualTo(100);
        assertThat(log.tableOf(ROWS)).contains(new TableName("k", "t"));

        log.take(record(key, null));
        assertThat(log.timeAt(ROWS, ID, 5)).isZero();
        value[5] = 4;
        assertThatThrownBy(() -> log.take(record(key, value)))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("version 2");
    }

    @Test
    void aForeignRecordIsSkipped() {
        log.take(mark(0, 1, 100, 5, 0), 0);

        log.take(record(null, new byte[1]));
        log.take(record("{}".getBytes(UTF_8), null));
        log.take(record(HexFormat.of().parseHex("0000000001feffffff0f"), new byte[9]));
        log.take(record(new byte[6], new byte[0]));

        assertThat(log.timeAt(ROWS, ID, 5)).isEqualTo(100);
    }
}
