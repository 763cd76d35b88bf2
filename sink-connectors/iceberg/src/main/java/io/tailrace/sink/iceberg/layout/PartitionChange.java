package io.tailrace.sink.iceberg.layout;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.settings.PartitionTerm;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a table the partitioning of the settings, whenever that or its columns change. One that its owner has set stays till then. */
final class PartitionChange {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionChange.class);
    private static final String APPLIED = "tailrace.partitioning";

    private PartitionChange() {}

    static void stage(StagedTable table, FieldLayout layout, List<PartitionTerm> terms, SinkEvent event) {
        Schema schema = table.current().schema();
        Map<String, Integer> ids = new HashMap<>();
        layout.valueNames().forEach((id, name) -> ids.put(name, id));
        layout.keyIds()
                .forEach(id -> ids.put(requireNonNull(layout.columns.get(id)).name(), id));
        List<PartitionTerm> present =
                terms.stream().filter(term -> ids.containsKey(term.column())).toList();
        if (present.size() < terms.size() && !event.isDelete()) {
            LOG.warn(
                    "{} is not partitioned by the columns that it lacks. Check {}.",
                    event.shape().table(),
                    IcebergSettings.PARTITION_BY);
        }
        String wanted = present.stream()
                .map(term -> term.transform() + "(" + ids.get(term.column()) + ")")
                .collect(joining(","));
        if (wanted.equals(table.current().property(APPLIED, ""))) {
            return;
        }
        UpdatePartitionSpec update = table.table().updateSpec();
        List<PartitionField> unwanted = new ArrayList<>(table.current().spec().fields());
        try {
            for (PartitionTerm term : present) {
                int id = requireNonNull(ids.get(term.column()));
                if (!unwanted.removeIf(field ->
                        field.sourceId() == id && field.transform().toString().equals(term.transform()))) {
                    // Never a column's own name, which a later column may need.
                    String name = term.column() + "_" + term.transform().replaceAll("\\W", "") + "_" + id;
                    Transform<?, ?> transform = Transforms.fromString(term.transform());
                    update.addField(name, Expressions.transform(schema.findColumnName(id), transform));
                }
            }
            unwanted.forEach(field -> update.removeField(field.name()));
            update.commit();
        } catch (ValidationException | IllegalArgumentException e) {
            throw new TableBlockedException(
                    "Correct " + IcebergSettings.PARTITION_BY + "." + layout.header.source() + ": " + e.getMessage());
        }
        table.edit(next -> next.setProperties(Map.of(APPLIED, wanted)));
    }
}
