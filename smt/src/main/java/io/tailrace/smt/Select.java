package io.tailrace.smt;

import io.tailrace.avro.TableStop;
import io.tailrace.avro.Undecodable;
import io.tailrace.events.encoding.Subject;
import io.tailrace.registry.HttpSchemaRegistry;
import io.tailrace.registry.RegistrySettings;
import io.tailrace.registry.RegistryUnavailableException;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.smt.select.Selection;
import io.tailrace.smt.select.SelectionRules;
import io.tailrace.support.settings.NameSuggestions;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the rows and columns of row events, and hashes columns. It checks names against all of a table's schemas in the registry,
 * since one event cannot tell a misspelt column from one that was added later. It belongs to one task, and so to one thread.
 */
@SuppressWarnings("NullAway.Init") // Connect calls configure first.
public final class Select<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
    /** The worker's own, which it hands to every transform. */
    private static final Set<String> WORKER_SETTINGS = Set.of("type", "predicate", "negate", "plugin.version");

    private Selection selection;

    @Override
    public String version() {
        return Objects.requireNonNullElse(Select.class.getPackage().getImplementationVersion(), "unknown");
    }

    @Override
    public ConfigDef config() {
        return RegistrySettings.define(SelectionRules.definition());
    }

    @Override
    public void configure(Map<String, ?> settings) {
        Set<String> known = config().names();
        for (String name : settings.keySet()) {
            if (!known.contains(name) && !WORKER_SETTINGS.contains(name)) {
                throw new ConfigException("Select has no setting " + name + ". Did you mean "
                        + NameSuggestions.nearest(name, known, name.length() / 2)
                                .orElse("tables, where, exclude or hash")
                        + "?");
            }
        }
        SchemaRegistry registry = new HttpSchemaRegistry(RegistrySettings.of(settings));
        selection = new Selection(SelectionRules.of(settings), topic -> {
            try {
                return new Subject(registry, topic + "-value").definitions();
            } catch (RegistryUnavailableException e) {
                throw new RetriableException(e.getMessage(), e);
            } catch (SchemaRejectedException | IllegalArgumentException e) {
                throw new DataException("Select cannot read the schemas of " + topic + ". " + e.getMessage(), e);
            }
        });
    }

    @Override
    public R apply(R record) {
        if (TableStop.reason(record.valueSchema()) != null) {
            return record;
        }
        if (Undecodable.reason(record.keySchema()) != null) {
            // The sink sets it aside, and needs nothing of its value for that.
            return withValue(record, null);
        }
        try {
            return Undecodable.reason(record.valueSchema()) == null ? selection.apply(record) : withSelectedKey(record);
        } catch (DataException e) {
            return withValue(record, TableStop.orThrow(e));
        }
    }

    /** The sink removes the earlier version of a row that it cannot read, and so needs the key that the row has there. */
    private R withSelectedKey(R record) {
        return withValue(selection.project(withValue(record, null)), (Struct) record.value());
    }

    private R withValue(R record, @Nullable Struct value) {
        return record.newRecord(
                record.topic(),
                record.kafkaPartition(),
                record.keySchema(),
                record.key(),
                value == null ? null : value.schema(),
                value,
                record.timestamp());
    }

    @Override
    public void close() {}
}
