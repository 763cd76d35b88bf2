package io.tailrace.sink.elasticsearch;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceTable;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.elasticsearch.client.BulkWriter;
import io.tailrace.sink.elasticsearch.client.ElasticsearchClient;
import io.tailrace.sink.elasticsearch.client.ElasticsearchSettings;
import io.tailrace.sink.elasticsearch.client.IndexNames;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.documents.DocumentEncoder;
import io.tailrace.sink.elasticsearch.documents.DocumentIds;
import io.tailrace.sink.elasticsearch.documents.DocumentLayout;
import io.tailrace.sink.elasticsearch.index.Index;
import io.tailrace.sink.elasticsearch.index.IndexEvolution;
import io.tailrace.sink.elasticsearch.index.MissingFields;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.data.Struct;

/** Makes sure of a table's index and its fields, and then writes its rows. */
final class ElasticsearchWriter implements TargetWriter {
    private final ElasticsearchClient cluster;
    private final IndexNames names;
    private final IndexEvolution evolution;
    private final int bulkBytes;

    ElasticsearchWriter(ElasticsearchSettings settings) {
        cluster = new ElasticsearchClient(settings);
        names = settings.indexNames();
        evolution = new IndexEvolution(cluster, settings);
        bulkBytes = settings.bulkBytes();
    }

    @Override
    public void write(SourceTable table, List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        MissingFields fields = new MissingFields();
        IndexEvolution.Plan plan = evolution.prepare(names.of(events.get(0)), events, fields, rejected);
        Index index = plan.index();
        BulkWriter bulk = new BulkWriter(cluster, index.name(), bulkBytes);
        for (DocumentLayout layout : plan.layouts()) {
            DocumentEncoder documents = new DocumentEncoder(layout);
            List<DocumentLayout.Column> unmapped = layout.columns.stream()
                    .filter(column -> fields.whyUnmapped(column.slot()) != null)
                    .toList();
            for (SinkEvent event : layout.events) {
                try {
                    unmapped.forEach(column -> requireNoValue(event, column, index, fields));
                    bulk.add(
                            event.isDelete() ? "delete" : "index",
                            BulkWriter.versioned(DocumentIds.of(event.keyParts()), event.version(), index.routing()),
                            event.isDelete() ? null : documents.of(event),
                            answer -> report(event, index, answer, rejected));
                } catch (RejectedRowException e) {
                    rejected.accept(event, String.valueOf(e.getMessage()));
                }
            }
        }
        bulk.flush();
    }

    /** Or the row would land with a value that no search can find. */
    private static void requireNoValue(
            SinkEvent event, DocumentLayout.Column column, Index index, MissingFields fields) {
        Struct row = event.after();
        if (row != null && row.get(column.source().field()) != null) {
            throw new RejectedRowException("the index " + index.name() + " can have no field for it ("
                            + fields.whyUnmapped(column.slot()) + "). Change the index's mapping or limits, or leave"
                            + " the column out with the agent's column.exclude.list.")
                    .inColumn(column.source().name());
        }
    }

    /** A conflict only says that the index has a later version. */
    private static void report(SinkEvent event, Index index, Reply answer, BiConsumer<SinkEvent, String> rejected) {
        if (answer.status() == Reply.TOO_LARGE) {
            rejected.accept(event, RejectionReasons.tooLarge(event));
        } else if (answer.status() != Reply.CONFLICT) {
            rejected.accept(event, RejectionReasons.explain(event, index.name(), answer));
        }
    }

    /** The JDK's client cannot be closed: its thread and connections end when it is collected. */
    @Override
    public void close() {
        evolution.close();
    }
}
