package io.tailrace.agent.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.agent.commitlog.CommitLogTailer;
import io.tailrace.agent.commitlog.GapDetector;
import io.tailrace.agent.commitlog.LogProgress;
import io.tailrace.agent.commitlog.OffsetStore;
import io.tailrace.agent.commitlog.segment.FakeSegment;
import io.tailrace.agent.commitlog.segment.Recorder;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The invariant <b>Acknowledged first</b>, under a producer that answers when and how the test says. */
class CheckpointsTest {
    @TempDir
    Path cdcRaw;

    @TempDir
    Path state;

    @TempDir
    Path spool;

    private MockProducer<byte[], byte[]> kafka;
    private Outbox<LogProgress> outbox;
    private CommitLogTailer tailer;
    private Checkpoints checkpoints;

    @BeforeEach
    void start() {
        OffsetStore offsets = new OffsetStore(state);
        kafka = new MockProducer<>(false, null, new ByteArraySerializer(), new ByteArraySerializer());
        outbox = new Outbox<>(kafka);
        SegmentFolders folders = new SegmentFolders(cdcRaw, spool);
        tailer = new CommitLogTailer(
                folders, offsets.positions(), new TailOptions(true, Duration.ZERO, 1 << 20), InstantSource.system());
        checkpoints = new Checkpoints(
                outbox, offsets, tailer, new GapDetector(state, folders, false, InstantSource.system()));
    }

    @AfterEach
    void stop() throws IOException {
        tailer.close();
    }

    private List<String> publish() throws IOException {
        Recorder log = new Recorder();
        LogProgress progress = tailer.poll(log);
        log.mutations.forEach(body -> outbox.send(new ProducerRecord<>("changes", body)));
        outbox.seal(progress);
        return log.texts();
    }

    private List<String> crashAndPublish() throws IOException {
        stop();
        start();
        return publish();
    }

    @Test
    void deletesASegmentOnlyWhenItIsCompleteAndItsLastRecordIsAcknowledged() throws IOException {
        FakeSegment segment = new FakeSegment(cdcRaw, 1).write("a").mark();
        publish();
        kafka.completeNext();
        checkpoints.commit();
        assertThat(segment.path).exists();

        segment.write("b", "c").mark().complete();
        publish();
        kafka.completeNext();
        checkpoints.commit();
        assertThat(segment.path).exists();

        kafka.completeNext();
        checkpoints.commit();
        assertThat(cdcRaw).isEmptyDirectory();
    }

    @Test
    void nothingAfterAFailedRecordCountsEvenIfAcknowledged() throws IOException {
        FakeSegment segment = new FakeSegment(cdcRaw, 1);
        for (String body : List.of("a", "fails", "c")) {
            segment.write(body).mark();
            publish();
        }
        segment.complete();
        publish();
        kafka.completeNext();
        kafka.errorNext(new TimeoutException("injected"));
        kafka.completeNext();
        checkpoints.commit();

        assertThatThrownBy(outbox::requireNoFailure).isInstanceOf(KafkaException.class);
        assertThat(crashAndPublish()).containsExactly("fails", "c");
    }

    @Test
    void isNotCaughtUpWhileARecordIsInFlight() throws IOException {
        new FakeSegment(cdcRaw, 1).write("a").mark();
        publish();
        publish();
        checkpoints.commit();
        assertThat(checkpoints.caughtUpTo()).isZero();
        assertThat(new OffsetStore(state).positions()).isEmpty();

        kafka.completeNext();
        checkpoints.commit();
        assertThat(checkpoints.caughtUpTo()).isPositive();
        assertThat(crashAndPublish()).isEmpty();
    }

    @Test
    void keepsTheSegmentWhenTheOffsetsCannotBeStored() throws IOException {
        FakeSegment segment = new FakeSegment(cdcRaw, 1).write("a").mark().complete();
        publish();
        kafka.completeNext();
        Files.createDirectory(state.resolve("offsets.json.tmp"));

        assertThatThrownBy(checkpoints::commit).isInstanceOf(IOException.class);
        assertThat(segment.path).exists();
    }

    @Test
    void readsVersionOneOffsetsAndRefusesOthersByName() throws IOException {
        Path file = Files.writeString(state.resolve("offsets.json"), "{\"version\":1,\"segments\":{\"17\":28}}");
        assertThat(new OffsetStore(state).positions()).containsEntry(17L, 28L);

        Files.writeString(file, "{\"version\":2}");
        assertThatThrownBy(() -> new OffsetStore(state))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("version 2");
        Files.writeString(file, "");
        assertThatThrownBy(() -> new OffsetStore(state))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("damaged");
    }
}
