package io.tailrace.sink.common.assignment;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.pipeline.topics.SinkNote;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.worker.WorkerAccess;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Keeps set-aside rows beside the committed offsets, through restarts and rebalances, for a target that cannot store them. */
public final class SetAsideCommits {
    /** What fits in a broker's 4,096 characters of metadata, beside the note's texts. */
    private static final int LISTED = 24;

    private static final String FIELD = "set_aside_rows";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final AssignedTopics assignment;
    private final WorkerAccess worker;
    private final Set<TopicPartition> unread = new HashSet<>();

    public SetAsideCommits(AssignedTopics assignment, WorkerAccess worker) {
        this.assignment = assignment;
        this.worker = worker;
    }

    public void open(Collection<TopicPartition> partitions) {
        unread.addAll(partitions);
    }

    /** Comes before a poll is admitted. A partition waits until its list is known. */
    public void load() {
        unread.removeIf(partition -> assignment.cursor(partition) == null);
        if (unread.isEmpty()) {
            return;
        }
        Optional<Map<TopicPartition, String>> notes = worker.committedNotes(Set.copyOf(unread));
        for (TopicPartition partition : unread) {
            PartitionCursor cursor = requireNonNull(assignment.cursor(partition));
            notes.ifPresentOrElse(all -> cursor.setAside.load(parse(all.getOrDefault(partition, ""))), cursor::putBack);
        }
        notes.ifPresent(all -> unread.clear());
    }

    /** Adds the lists to offsets that have their notes, and leaves out those whose last list it would overwrite unread. */
    public void addTo(Map<TopicPartition, OffsetAndMetadata> offsets) {
        offsets.keySet().removeAll(unread);
        offsets.replaceAll((partition, offset) -> {
            PartitionCursor cursor = assignment.cursor(partition);
            if (cursor == null || cursor.setAside.size() == 0) {
                return offset;
            }
            ObjectNode note = (ObjectNode) JsonRows.parseOrMissing(offset.metadata());
            ObjectNode list = JSON.valueToTree(cursor.setAside.abridge(LISTED));
            list.putArray("reasons"); // The note has the first.
            return new OffsetAndMetadata(offset.offset(), note.set(FIELD, list).toString());
        });
    }

    /** Each row has the first one's reason, until it is tried again. */
    private static SetAsideRows.@Nullable Stored parse(String metadata) {
        SinkNote note = SinkNote.parse(metadata);
        JsonNode list = JsonRows.parseOrMissing(metadata).path(FIELD);
        if (!list.isObject()) {
            return null;
        }
        SetAsideRows.Stored stored = JSON.convertValue(list, SetAsideRows.Stored.class);
        return new SetAsideRows.Stored(
                "",
                List.of(note.setAsideReason().replaceFirst("^At offset \\d+: ", "")),
                stored.rows(),
                stored.unlisted(),
                stored.unlistedFrom());
    }
}
