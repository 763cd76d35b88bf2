package io.tailrace.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.agent.commitlog.GapDetector;
import io.tailrace.agent.commitlog.OffsetStore;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.decode.EveryWrite;
import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.decode.MutationDecoder;
import io.tailrace.agent.publish.ParkedPayload;
import io.tailrace.agent.tables.CaptureStore;
import io.tailrace.agent.tables.SchemaHistory;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.ChangeEvent;
import io.tailrace.events.ChangeReader;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.Origin;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.Heartbeat;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the first release stored opens whole. A sample is never written again: a new format gets a new one. */
class ReleasedFormatsTest {
    private Sample sample;

    @BeforeEach
    void unpack(@TempDir Path dir) {
        sample = new Sample("0.1.0", dir);
    }

    @Test
    void theEventsAndWhatWasParkedAreAllThatTheNodeLogged() {
        Layouts layouts = sample.layouts();
        List<Change> logged = new ArrayList<>();
        sample.index
                .mutations()
                .forEach(body -> MutationDecoder.decode(
                        ByteBuffer.wrap(body),
                        layouts,
                        (table, change) -> logged.add(EveryWrite.withoutDropped(table.definition(), change))));
        ChangeReader reader = new ChangeReader(sample);
        List<Change> stored = new ArrayList<>();
        sample.records(".")
                .forEach(record -> stored.add(reader.read(record.value()).change()));
        assertThat(sample.records("-parked")).singleElement().satisfies(record -> {
            assertThat(Parked.chunk(record.kafkaHeaders()).parked().reason()).contains("max.event.bytes");
            stored.add(
                    ((ParkedPayload.Decoded) ParkedPayload.parse(record.value()).content()).change());
        });

        assertThat(stored).hasSizeGreaterThan(40).containsExactlyInAnyOrderElementsOf(logged);
    }

    @Test
    void aChangeStillGetsTheSameKeyBytes() {
        ChangeReader reader = new ChangeReader(sample);
        for (Sample.Stored record : sample.records(".")) {
            ChangeEvent event = reader.read(record.value());
            ChangeWriter writer = sample.writer(event.table());
            assertThat(writer.write(event.change(), new Origin("", "", "", 0, 1, false), 0)
                            .key())
                    .isEqualTo(record.key());
        }
    }

    @Test
    void theControlTopicAndTheStateFolderTellOfTheSameTables() {
        List<ControlRecord> records = sample.records("-control").stream()
                .map(record -> ControlRecord.parse(record.key(), record.value()).orElseThrow())
                .toList();
        Map<TableName, ControlRecord.Status> announced = records.stream()
                .filter(ControlRecord.Status.class::isInstance)
                .map(ControlRecord.Status.class::cast)
                .collect(Collectors.toMap(status -> status.table().name(), status -> status, (older, newer) -> newer));
        CaptureStore captures = new CaptureStore(sample.state);

        assertThat(records).hasAtLeastOneElementOfType(Heartbeat.class);
        assertThat(sample.layouts().captured())
                .hasSameSizeAs(announced.values())
                .isNotEmpty();
        announced
                .values()
                .forEach(status -> assertThat(captures.status(
                                status.node(),
                                sample.layouts().get(status.table().id()).definition()))
                        .isEqualTo(status));
        assertThat(new OffsetStore(sample.state).positions()).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"offsets.json", "schema.json", "generations.json", "segments.json"})
    void aFileOfALaterReleaseIsRefusedByName(String name) throws IOException {
        openState();
        Path file = sample.state.resolve(name);
        Files.writeString(file, Files.readString(file).replaceFirst("\"version\":1", "\"version\":99"));

        assertThatThrownBy(this::openState).isInstanceOf(SetupException.class).hasMessageContainingAll(name, "99");
    }

    private List<Object> openState() {
        Path state = sample.state;
        return List.of(
                new OffsetStore(state),
                new SchemaHistory(state),
                new CaptureStore(state),
                new GapDetector(state, new SegmentFolders(state, state), false, InstantSource.system()));
    }
}
