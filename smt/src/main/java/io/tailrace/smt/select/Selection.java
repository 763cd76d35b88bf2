package io.tailrace.smt.select;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.smt.where.Labels;
import io.tailrace.support.clocks.Interval;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.header.Headers;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Applies rules to row events, for the transform and for {@code verify}. For one thread. Its methods throw {@link DataException}
 * for a record that they cannot vouch for, so that no value passes by mistake.
 *
 * <p>An event whose row is not selected becomes a tombstone, and is never dropped: compaction may have taken the event in which
 * the row stopped matching, and a replay under new rules must remove the rows that the old ones chose.
 */
public final class Selection {
    private static final int MAX_SCHEMAS = 2000;
    private static final Duration RETRY = Duration.ofSeconds(1);

    private record Refused(DataException cause, long at) {}

    private final SelectionRules rules;
    private final Function<String, List<TableDefinition>> definitions;
    private final @Nullable Hasher hasher;

    /** Empty for a table that the rules do not apply to. */
    private final IdentityHashMap<Schema, Optional<Projection>> keys = new IdentityHashMap<>();

    private final IdentityHashMap<Schema, EnvelopePlan> envelopes = new IdentityHashMap<>();
    private final Map<String, Refused> refused = new HashMap<>();

    /** The version of each partition's last delete of a row that was not selected. Its tombstone comes next. */
    private final Map<String, String> unselectedDeletes = new HashMap<>();

    /** @param definitions gives all that a row topic's table has had, oldest first */
    public Selection(SelectionRules rules, Function<String, List<TableDefinition>> definitions) {
        this.rules = rules;
        this.definitions = definitions;
        this.hasher =
                rules.hashKey() == null ? null : new Hasher(rules.hashKey().value());
    }

    public <R extends ConnectRecord<R>> R apply(R record) {
        Projection key = keyPlan(record).orElse(null);
        if (key == null) {
            return record;
        }
        if (record.value() == null) {
            String version = unselectedDeletes.get(partitionOf(record));
            return output(record, key, null, versionOf(record).equals(version) ? CqlParameters.UNSELECTED : null);
        }
        EnvelopePlan plan = envelopePlan(record);
        Struct envelope = (Struct) record.value();
        Struct before = plan.selected(envelope, EnvelopePlan.BEFORE);
        Struct after = plan.selected(envelope, EnvelopePlan.AFTER);
        String op = envelope.getString(EnvelopePlan.OP);
        if (after != null) {
            return output(
                    record, key, plan.with(envelope, before, after, before == null && op.equals("u") ? "c" : op), null);
        }
        if (before != null) {
            return output(
                    record,
                    key,
                    plan.with(envelope, before, null, "d"),
                    envelope.getStruct("source").getString(CqlParameters.CAUSE));
        }
        if (op.equals("d")) {
            unselectedDeletes.put(partitionOf(record), versionOf(record));
        }
        return output(record, key, null, CqlParameters.UNSELECTED);
    }

    /** Whether the sink is to hold the row that an event leaves. */
    public boolean selects(ConnectRecord<?> record) {
        return keyPlan(record).isEmpty()
                || envelopePlan(record).selected((Struct) record.value(), EnvelopePlan.AFTER) != null;
    }

    /** Excludes and hashes, and takes every row for selected. */
    public <R extends ConnectRecord<R>> R project(R record) {
        Projection key = keyPlan(record).orElse(null);
        if (key == null || record.value() == null) {
            return key == null ? record : output(record, key, null, null);
        }
        EnvelopePlan plan = envelopePlan(record);
        Struct given = (Struct) record.value();
        return output(
                record,
                key,
                plan.with(
                        given,
                        given.getStruct(EnvelopePlan.BEFORE),
                        given.getStruct(EnvelopePlan.AFTER),
                        given.getString(EnvelopePlan.OP)),
                null);
    }

    public boolean hashesKeyOf(ConnectRecord<?> record) {
        return keyPlan(record).filter(Projection::changes).isPresent();
    }

    private Optional<Projection> keyPlan(ConnectRecord<?> record) {
        Schema schema = record.keySchema();
        Optional<Projection> known = keys.get(schema);
        if (known != null) {
            return known;
        }
        if (!CqlParameters.ROW_EVENTS.equals(Labels.of(schema, CqlParameters.EVENTS))) {
            throw new DataException("A record of " + record.topic()
                    + " has no key of a row event. Give Select only row topics," + " read with an Avro converter.");
        }
        return remember(
                keys,
                schema,
                rules.tables().matcher(tableOf(schema)).matches()
                        ? Optional.of(new Projection(schema, rulesFor(record), hasher))
                        : Optional.empty());
    }

    private EnvelopePlan envelopePlan(ConnectRecord<?> record) {
        Schema schema = record.valueSchema();
        EnvelopePlan known = envelopes.get(schema);
        if (known != null) {
            return known;
        }
        if (schema == null
                || !String.valueOf(schema.name()).endsWith(".Envelope")
                || !(record.value() instanceof Struct)) {
            throw new DataException(
                    "A record of " + record.topic() + " has no envelope. Put Select first in transforms.");
        }
        return remember(envelopes, schema, new EnvelopePlan(schema, rulesFor(record), hasher));
    }

    private static <T> T remember(IdentityHashMap<Schema, T> cache, Schema schema, T plan) {
        if (cache.size() >= MAX_SCHEMAS) {
            cache.clear();
        }
        cache.put(schema, plan);
        return plan;
    }

    /** A refusal holds for a moment, since each record of a poll would ask the registry again. */
    private TableRules rulesFor(ConnectRecord<?> record) {
        String topic = record instanceof SinkRecord sunk ? sunk.originalTopic() : record.topic();
        Refused earlier = refused.get(topic);
        if (earlier != null && !Interval.hasElapsed(RETRY, earlier.at, System.currentTimeMillis())) {
            throw earlier.cause;
        }
        Schema key = record.keySchema();
        String id = Labels.of(key, CqlParameters.TABLE_ID);
        try {
            List<TableDefinition> all = definitions.apply(topic);
            if (all.isEmpty()) {
                throw new DataException(
                        "The registry has no schema of " + topic + ". Check the schema.registry.url of Select.");
            }
            return new TableRules(
                    rules,
                    new ColumnNames(
                            tableOf(key),
                            all,
                            id == null ? null : UUID.fromString(id),
                            key.fields().size()));
        } catch (DataException e) {
            refused.put(topic, new Refused(e, System.currentTimeMillis()));
            throw e;
        }
    }

    private static String tableOf(Schema key) {
        return Labels.of(key, CqlParameters.KEYSPACE) + "." + Labels.of(key, CqlParameters.TABLE);
    }

    private static String partitionOf(ConnectRecord<?> record) {
        return record.topic() + "-" + record.kafkaPartition();
    }

    private static String versionOf(ConnectRecord<?> record) {
        Header header = record.headers().lastWithName(CqlParameters.ROW_VERSION);
        Object value = header == null ? null : header.value();
        return value instanceof byte[] bytes ? new String(bytes, UTF_8) : String.valueOf(value);
    }

    /** @param cause for the header; null to leave that as it is */
    private static <R extends ConnectRecord<R>> R output(
            R record, Projection key, @Nullable Struct value, @Nullable String cause) {
        Headers headers = new ConnectHeaders(record.headers());
        if (cause != null) {
            headers.remove(CqlParameters.CAUSE).addString(CqlParameters.CAUSE, cause);
        }
        if (cause != null && record.value() instanceof Struct given && given.get(EnvelopePlan.AFTER) != null) {
            headers.addString(CqlParameters.BY_SELECTION, "true");
        }
        return record.newRecord(
                record.topic(),
                record.kafkaPartition(),
                key.schema,
                key.of((Struct) record.key()),
                value == null ? null : value.schema(),
                value,
                record.timestamp(),
                headers);
    }
}
