package io.tailrace.sink.elasticsearch;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.spi.BackgroundJobs;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.elasticsearch.client.BulkWriter;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.IndexTarget;
import io.tailrace.sink.elasticsearch.documents.DocumentEncoder;
import io.tailrace.sink.elasticsearch.documents.DocumentIds;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout.Column;
import io.tailrace.sink.elasticsearch.documents.IndexMetadata;
import io.tailrace.sink.elasticsearch.documents.KeyDefinition;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import io.tailrace.sink.elasticsearch.index.Index;
import io.tailrace.sink.elasticsearch.index.Indices;
import io.tailrace.sink.elasticsearch.index.MissingFields;
import io.tailrace.sink.elasticsearch.index.SuccessorIndex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/** Brings a table's index to where it can hold a batch, reading it again after each step, and then writes the rows. */
final class ElasticsearchWriter implements TargetWriter {
    /** Beyond those for each shape. Doubling a limit is a step. */
    private static final int SPARE_STEPS = 32;

    private final ElasticsearchSettings settings;
    private final IndexNames names;
    private final Indices indices;
    private final BackgroundJobs replacements = new BackgroundJobs();

    ElasticsearchWriter(ElasticsearchSettings settings) {
        this.settings = settings;
        names = settings.indexNames();
        indices = new Indices(new ElasticsearchClient(settings), settings);
    }

    @Override
    public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        IndexTarget place = names.of(events.get(0));
        List<List<SinkEvent>> shapes = byShape(events, rejected);
        KeyDefinition key = KeyDefinition.of((shapes.isEmpty() ? events : shapes.get(0)).get(0));
        MissingFields fields = new MissingFields();
        for (int step = 0; step < SPARE_STEPS + 4 * shapes.size(); step++) {
            Index index = indices.open(place, key);
            String successor = index.metadata().successor();
            List<DocumentLayout> layouts = new ArrayList<>();
            if (!successor.isEmpty()) {
                String reason = "The index " + index.name() + " is being copied to " + successor
                        + ", since a column has another type. The table resumes after that.";
                replacements.await(place.toString(), reason, () -> SuccessorIndex.complete(index, settings));
            } else if (shapes.stream().noneMatch(rows -> change(place, index, rows, fields, layouts))) {
                replacements.forget(place.toString());
                send(index, layouts, fields, rejected);
                return;
            }
        }
        throw new TableBlockedException("The mapping of " + place.name() + " keeps changing.");
    }

    /**
     * Takes the next step for the events of one shape. If they need none, it returns false, and adds their layout
     * unless they are of an earlier table of the name.
     */
    private boolean change(
            IndexTarget place,
            Index index,
            List<SinkEvent> events,
            MissingFields fields,
            List<DocumentLayout> layouts) {
        KeyDefinition key = KeyDefinition.of(events.get(0));
        IndexMetadata metadata = index.metadata();
        if (metadata.key().supersedes(key)) {
            boolean changes = !metadata.isComplete() && !metadata.isSuccessor() && !metadata.isMixed();
            if (changes) {
                index.put(metadata.mixed());
            }
            return changes;
        }
        DocumentLayout layout = index.layout(events);
        if (key.definedAt() > metadata.key().definedAt()) {
            layout.metadata.withKey(key);
        }
        boolean isAnotherTable = key.supersedes(metadata.key());
        if (isAnotherTable || !layout.retypes.isEmpty()) {
            SuccessorIndex.create(
                    place, index, layout.metadata, layout.retypes, !isAnotherTable || !settings.passesDeletes());
            return true;
        }
        layouts.add(layout);
        return fields.add(index, layout);
    }

    /** The latest first, so that no field is made for a type that is gone. */
    private static List<List<SinkEvent>> byShape(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        IdentityHashMap<RowShape, List<SinkEvent>> groups = new IdentityHashMap<>();
        events.forEach(event -> groups.computeIfAbsent(event.shape(), shape -> new ArrayList<>())
                .add(event));
        return groups.values().stream()
                .filter(rows -> hasKnownTypes(rows, rejected))
                .sorted(Comparator.comparingLong(ElasticsearchWriter::definedAt).reversed())
                .toList();
    }

    private static boolean hasKnownTypes(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        try {
            events.get(0).shape().columns().forEach(column -> requireKnown(column.schema()));
            return true;
        } catch (RejectedRowException e) {
            events.forEach(event -> rejected.accept(event, String.valueOf(e.getMessage())));
            return false;
        }
    }

    private static void requireKnown(Schema schema) {
        Mappings.members(schema).values().forEach(ElasticsearchWriter::requireKnown);
    }

    private static long definedAt(List<SinkEvent> events) {
        return events.get(0).shape().columns().stream()
                .mapToLong(SourceColumn::definedAt)
                .reduce(KeyDefinition.of(events.get(0)).definedAt(), Math::max);
    }

    private static void send(
            Index index, List<DocumentLayout> layouts, MissingFields fields, BiConsumer<SinkEvent, String> rejected) {
        BulkWriter bulk = index.bulk();
        for (DocumentLayout layout : layouts) {
            DocumentEncoder documents = new DocumentEncoder(layout);
            List<Column> unmapped = layout.columns.stream()
                    .filter(column -> fields.whyUnmapped(column.mapped()) != null)
                    .toList();
            for (SinkEvent event : layout.events) {
                try {
                    unmapped.forEach(column -> requireNoValue(event, column, index, fields));
                    bulk.add(
                            event.isDelete() ? "delete" : "index",
                            BulkWriter.versioned(DocumentIds.of(event.keyParts()), event.version(), index.routing()),
                            event.isDelete() ? null : documents.of(event),
                            answer -> rejected.accept(event, RejectionReasons.explain(event, index.name(), answer)));
                } catch (RejectedRowException e) {
                    rejected.accept(event, String.valueOf(e.getMessage()));
                }
            }
        }
        bulk.flush();
    }

    /** Or the row would land with a value that no search can find. */
    private static void requireNoValue(SinkEvent event, Column column, Index index, MissingFields fields) {
        Struct row = event.after();
        if (row != null && row.get(column.source().field()) != null) {
            throw new RejectedRowException("the index " + index.name() + " can have no field for it ("
                            + fields.whyUnmapped(column.mapped()) + "). Change the index's mapping or limits, or leave"
                            + " the column out with the agent's column.exclude.list.")
                    .inColumn(column.source().name());
        }
    }

    /** The JDK's client cannot be closed: its thread and connections end when it is collected. */
    @Override
    public void close() {
        replacements.close();
    }
}
