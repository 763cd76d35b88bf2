package io.tailrace.sink.postgres.settings;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceTable;
import io.tailrace.sink.common.settings.Template;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.errors.ConnectException;

/** Where a source table's rows go, by the names that Postgres has. */
public record TargetTable(SourceTable source, String schema, String table) {

    private static final String QUOTED = "\"((?:[^\"]|\"\")*)\"";
    private static final Pattern PLACE = Pattern.compile(QUOTED + "\\." + QUOTED + " \\(of ([^.]*)\\.(.*)\\)");

    /** It is split before it is filled, so a dot in a topic's name is part of a name. */
    public record Format(Template schema, Template table, Map<String, Format> own) {
        /** @param own the formats of single tables, by {@code keyspace.table} */
        static Format parse(String general, Map<String, String> own) {
            Format format = parse(general);
            return new Format(
                    format.schema,
                    format.table,
                    own.keySet().stream().collect(toMap(name -> name, name -> parse(requireNonNull(own.get(name))))));
        }

        static Format parse(String text) {
            int dot = text.indexOf('.');
            if (dot < 0 || dot != text.lastIndexOf('.') || text.contains("\"")) {
                throw new ConfigException("Write it as schema.table, with one dot and no quotes: public.${table}.");
            }
            return new Format(
                    Template.forNames(text.substring(0, dot)), Template.forNames(text.substring(dot + 1)), Map.of());
        }

        public TargetTable targetOf(SinkEvent event) {
            Format format = own.getOrDefault(event.shape().table().toString(), this);
            return new TargetTable(
                    event.shape().table(),
                    SqlNames.schema(format.schema.nameOf(event)),
                    SqlNames.table(format.table.nameOf(event)));
        }
    }

    public static TargetTable at(String place) {
        Matcher parts = PLACE.matcher(place);
        if (!parts.matches()) {
            throw new ConnectException(
                    "The sink's records name " + place + ", which is no Postgres table. Empty its state table.");
        }
        return new TargetTable(
                new SourceTable(parts.group(3), parts.group(4)),
                parts.group(1).replace("\"\"", "\""),
                parts.group(2).replace("\"\"", "\""));
    }

    /** With its source, since a second source that is sent to one table must not sweep the first one's rows. */
    public String place() {
        return quoted() + " (of " + source.keyspace() + "." + source.name() + ")";
    }

    public TargetTable archive(String keySignature) {
        return new TargetTable(source, schema, SqlNames.table(table + "__" + keySignature));
    }

    public String storage() {
        return sibling(SqlNames.storage(table));
    }

    /** Another relation of the same schema, for SQL. */
    public String sibling(String relation) {
        return SqlNames.quote(schema) + "." + SqlNames.quote(relation);
    }

    public String quoted() {
        return sibling(table);
    }
}
