package io.tailrace.oracle;

import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.sandbox.layout.Endpoints;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;

/** Asks what a sandbox's sink says that it has set aside. */
final class SetAsideNotes {
    private SetAsideNotes() {}

    static TablePair addTo(TablePair pair, Endpoints endpoints) {
        TableContents.Name table = pair.source().name();
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", endpoints.kafka()))) {
            String topic = new TopicNames(Endpoints.TOPIC_PREFIX)
                    .among(admin.listTopics().names().get())
                    .rows(table.keyspace(), table.table());
            List<SinkNote> notes = admin
                    .listConsumerGroupOffsets("connect-" + pair.target().toLowerCase(Locale.ROOT))
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .entrySet()
                    .stream()
                    .filter(offset -> offset.getKey().topic().equals(topic) && offset.getValue() != null)
                    .map(offset -> SinkNote.parse(offset.getValue().metadata()))
                    .filter(note -> note.setAside() > 0)
                    .toList();
            return pair.withSetAside(
                    notes.stream().mapToLong(SinkNote::setAside).sum(),
                    notes.stream().map(SinkNote::setAsideReason).findFirst().orElse(""));
        } catch (ExecutionException e) {
            throw new IllegalStateException("Cannot read the offsets of the " + pair.target() + " sink.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while reading a sink's offsets.", e);
        }
    }
}
