package io.tailrace.smt;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.smt.DeleteHandling.Form;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/**
 * Replaces an event's envelope with its row, under the settings of Debezium's ExtractNewRecordState. The key, the
 * headers and the schema parameters stay, so that sinks can still keep <b>Monotonic</b>. It belongs to one task, and so to one thread.
 */
@SuppressWarnings("NullAway.Init") // Connect calls configure first.
public final class Unwrap<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
    private final Warnings warnings = new Warnings();
    private final Tombstones tombstones = new Tombstones();
    private RecordBuilder output;
    private DeleteHandling deletes;
    private Set<String> skippedOperations;
    private Set<String> skippedCauses;
    private String unflattenable;
    private String routeField;

    @Override
    public String version() {
        return Objects.requireNonNullElse(Unwrap.class.getPackage().getImplementationVersion(), "unknown");
    }

    @Override
    public ConfigDef config() {
        return UnwrapConfig.definition();
    }

    @Override
    public void configure(Map<String, ?> settings) {
        UnwrapConfig config = new UnwrapConfig(settings);
        output = new RecordBuilder(config, warnings);
        deletes = config.deleteHandling();
        skippedOperations = new HashSet<>(config.words(UnwrapConfig.SKIPPED_OPERATIONS));
        if (skippedOperations.contains("c") || skippedOperations.contains("i")) {
            skippedOperations.addAll(Set.of("c", "i"));
        }
        skippedCauses = config.words(UnwrapConfig.SKIPPED_CAUSES);
        unflattenable = config.word(UnwrapConfig.UNFLATTENABLE, "fail");
        routeField = config.getString(UnwrapConfig.ROUTE_BY_FIELD);
    }

    @Override
    public void close() {}

    @Override
    public @Nullable R apply(R record) {
        ConnectData envelope = ConnectData.valueOf(record);
        if (envelope.isNull()) {
            return tombstone(record);
        }
        if (!isEnvelope(envelope)) {
            return record;
        }
        if (ChangeEventCells.isChangeEvent(envelope)) {
            return isSkipped(envelope) ? null : changeEvent(record, envelope);
        }
        boolean isDelete = envelope.get("after").isNull();
        ConnectData image = envelope.get(isDelete ? "before" : "after");
        R result = isSkipped(envelope) ? null : rowEvent(record, envelope, image, isDelete);
        if (isDelete) {
            tombstones.remember(record, isSkipped(envelope) || image.isNull() ? null : topic(record, image.fields()));
        }
        return result;
    }

    private static boolean isEnvelope(ConnectData value) {
        Schema schema = value.schema();
        boolean isMarked = schema == null
                ? value.has("op") && value.get("source").hasFields()
                : schema.name() != null && schema.name().endsWith(".Envelope");
        return isMarked && (value.has("after") || value.has("before"));
    }

    private boolean isSkipped(ConnectData envelope) {
        String operation = envelope.text("op");
        String cause = envelope.get("source").text("cause");
        // A repair's delete is meant for a sink that should lack the row, and not for one that has kept it on purpose.
        return skippedOperations.contains(operation)
                || skippedCauses.contains(cause)
                || (!skippedCauses.isEmpty() && operation.equals("d") && cause.equals("repair"));
    }

    private @Nullable R rowEvent(R record, ConnectData envelope, ConnectData image, boolean isDelete) {
        if (image.isNull()) {
            warnings.once("Dropping the events of " + record.topic() + " that have neither before nor after.");
            return null;
        }
        if (!image.hasFields()) {
            throw new DataException("An event of " + record.topic()
                    + " has a before or after that is not a row. Put Unwrap ahead of the transform that changes it.");
        }
        return flat(record, envelope, image, image.fields(), isDelete);
    }

    private @Nullable R changeEvent(R record, ConnectData envelope) {
        ChangeEventCells cells = ChangeEventCells.of(envelope, ConnectData.keyOf(record));
        for (String what : cells.leftOut()) {
            String problem =
                    "A change event of " + record.topic() + " holds " + what + ", which no flat row can express.";
            switch (unflattenable) {
                case "pass" -> {
                    return record;
                }
                case "warn" -> warnings.once(problem + " It is left out, and so are others like it.");
                default ->
                    throw new DataException(problem + " Read the table's row topic, or set "
                            + UnwrapConfig.UNFLATTENABLE + " to warn or pass.");
            }
        }
        return cells.columns().isEmpty()
                ? null
                : flat(
                        record,
                        envelope,
                        envelope.get("after"),
                        cells.columns(),
                        envelope.text("op").equals("d"));
    }

    private @Nullable R flat(
            R record, ConnectData envelope, ConnectData image, Map<String, ConnectData> columns, boolean isDelete) {
        // No tombstone follows the delete of a row that has left a selection, so the delete itself becomes one.
        if (isDelete && deletes.keepsTombstones() && ConnectData.header(record, CqlParameters.BY_SELECTION) != null) {
            return output.record(record, envelope, topic(record, columns), ConnectData.NULL);
        }
        if (isDelete && deletes.form() == Form.NOTHING) {
            return null;
        }
        String topic = topic(record, columns);
        ConnectData value;
        if (!isDelete || deletes.form() == Form.MARKED_ROW) {
            value = output.row(record, envelope, image, columns, isDelete);
        } else {
            value = deletes.form() == Form.NULL_VALUE ? output.noRow(envelope, image, columns) : ConnectData.NULL;
        }
        return output.record(record, envelope, topic, value);
    }

    private @Nullable R tombstone(R record) {
        Tombstones.Delete delete = tombstones.deleteBefore(record);
        ConnectData envelope = Tombstones.envelope(record);
        if (delete != null) {
            return deletes.keepsTombstones() && delete.topic() != null
                    ? output.record(record, envelope, delete.topic(), ConnectData.valueOf(record))
                    : null;
        }
        if (isSkipped(envelope) || (deletes.form() == Form.NOTHING && !deletes.keepsTombstones())) {
            return null;
        }
        ConnectData key = ConnectData.keyOf(record);
        String topic = topic(record, key.fields());
        boolean needsRow = deletes.form() == Form.MARKED_ROW && !deletes.keepsTombstones() && key.hasFields();
        ConnectData value =
                needsRow ? output.row(record, envelope, key, key.fields(), true) : ConnectData.valueOf(record);
        return output.record(record, envelope, topic, value);
    }

    private String topic(R record, Map<String, ConnectData> columns) {
        if (routeField.isEmpty()) {
            return record.topic();
        }
        ConnectData column = columns.get(routeField);
        if (column == null && record.value() == null) {
            warnings.once("A bare tombstone of " + record.topic() + " keeps its topic, since " + routeField
                    + " is not in its key. Route by a key column.");
            return record.topic();
        }
        if (column == null || !(column.isNull() || column.value() instanceof String)) {
            throw new DataException("An event of " + record.topic() + " has no text column " + routeField + ". Correct "
                    + UnwrapConfig.ROUTE_BY_FIELD + ", or keep the transform from this topic with a predicate.");
        }
        return column.value() instanceof String topic && !topic.isBlank() ? topic : record.topic();
    }
}
