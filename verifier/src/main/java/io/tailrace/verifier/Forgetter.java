package io.tailrace.verifier;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tailrace.admin.completion.CompletionCheck;
import io.tailrace.admin.completion.CompletionWait;
import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.events.Cause;
import io.tailrace.events.RowImage;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.support.errors.SetupException;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.source.KeyParser;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.header.Header;

/** {@code tailrace forget}: has the sinks that keep deleted rows erase some. The request goes through the row topic, so a replay repeats it. */
public final class Forgetter {
    public static final int MAX_KEYS = 1000;

    private Forgetter() {}

    /**
     * @param values the primary key's, in order, for one key after another
     * @return a sentence for each thing that is not done; none if every sink has forgotten the keys
     */
    public static List<String> run(PipelineSettings settings, TableName name, List<String> values, Duration timeout) {
        try (PipelineClient pipeline = new PipelineClient(settings)) {
            TableDefinition table = pipeline.control()
                    .require(name.toString(), settings.topicPrefix())
                    .table();
            List<RowImage> keys = keys(table, values);
            // A DELETE that has just been made must be merged first.
            List<String> obstacles = await(pipeline, name, timeout);
            if (!obstacles.isEmpty()) {
                return obstacles;
            }
            List<String> undone = new ArrayList<>(request(pipeline, table, keys, timeout));
            CompletionWait.Request all = new CompletionWait.Request(List.of(), List.of(name), null, timeout);
            undone.addAll(CompletionWait.run(settings, all, obstacle -> {}).obstacles());
            return undone;
        }
    }

    private static List<RowImage> keys(TableDefinition table, List<String> values) {
        List<Column> key = table.primaryKey();
        String columns = key.stream()
                .map(column -> column.name() + " " + column.type().toCql())
                .collect(joining(", "));
        if (values.size() % key.size() != 0 || values.size() / key.size() > MAX_KEYS) {
            throw new SetupException("Give a value for each of (" + columns + "), for up to " + MAX_KEYS + " keys.");
        }
        List<RowImage> keys = new ArrayList<>();
        for (int at = 0; at < values.size(); at += key.size()) {
            try {
                keys.add(KeyParser.parse(table, new ArrayList<>(values.subList(at, at + key.size()))));
            } catch (IllegalArgumentException e) {
                throw new SetupException("Key " + (keys.size() + 1) + " does not fit (" + columns
                        + "). Write each value without quotes, and a timestamp as 2026-01-31T08:00:00Z.");
            }
        }
        return keys;
    }

    private static List<String> await(PipelineClient pipeline, TableName name, Duration timeout) {
        try (CompletionCheck check = new CompletionCheck(pipeline)) {
            long now = check.now();
            pipeline.await(timeout, () -> {
                check.catchUp(List.of(name));
                return check.inRowTopic(name, now).isEmpty();
            });
            return check.inRowTopic(name, now).stream().toList();
        }
    }

    private static List<String> request(
            PipelineClient pipeline, TableDefinition table, List<RowImage> keys, Duration timeout) {
        String topic = pipeline.topics().names().rows(table.name());
        SinkEvents form = new SinkEvents(pipeline.settings().registry(), topic, table);
        Set<ByteString> ids = keys.stream().map(form::idOf).collect(toSet());
        Map<ByteString, Boolean> isForgotten = new HashMap<>();
        Map<Integer, Long> starts = new HashMap<>();
        pipeline.ends(topic).forEach((where, end) -> starts.put(where.partition(), end));
        try (TopicLogReader reader = new TopicLogReader(pipeline.settings(), topic, starts)) {
            pipeline.request(List.of(new ControlRecord.Repair(table.name(), table.id(), keys, true)));
            pipeline.await(timeout, () -> {
                reader.readToEnd(record -> {
                    ByteString id = record.key() == null ? ByteString.EMPTY : SinkEvents.idOfRecord(record.key());
                    Header cause = record.headers().lastHeader(CqlParameters.CAUSE);
                    if (ids.contains(id)) {
                        isForgotten.merge(
                                id,
                                cause != null && new String(cause.value(), UTF_8).equals(Cause.FORGET.label()),
                                Boolean::logicalOr);
                    }
                });
                return isForgotten.size() == ids.size();
            });
        }
        return keys.stream()
                .filter(key -> !isForgotten.getOrDefault(form.idOf(key), false))
                .map(key -> isForgotten.containsKey(form.idOf(key))
                        ? "The row " + form.describe(key) + " exists. Delete it in Cassandra first."
                        : "The reconciler did not answer for " + form.describe(key) + ". See its log, and try again.")
                .toList();
    }
}
