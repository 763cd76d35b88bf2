package io.tailrace.sink.postgres;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceTable;
import io.tailrace.sink.common.settings.Template;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.errors.ConnectException;

/** Where a source table's rows go, by the names that Postgres has. */
record Target(SourceTable source, String schema, String table) {

    private static final String QUOTED = "\"((?:[^\"]|\"\")*)\"";
    private static final Pattern PLACE = Pattern.compile(QUOTED + "\\." + QUOTED + " \\(of ([^.]*)\\.(.*)\\)");

    /** It is split before it is filled, so a dot in a topic's name is part of a name. */
    record Format(Template schema, Template table) {
        static Format parse(String text) {
            int dot = text.indexOf('.');
            if (dot < 0 || dot != text.lastIndexOf('.') || text.contains("\"")) {
                throw new ConfigException("Write it as schema.table, with one dot and no quotes: public.${table}.");
            }
            return new Format(Template.forNames(text.substring(0, dot)), Template.forNames(text.substring(dot + 1)));
        }

        Target targetOf(SinkEvent event) {
            return new Target(
                    event.shape().table(), Names.schema(schema.nameOf(event)), Names.table(table.nameOf(event)));
        }
    }

    static Target at(String place) {
        Matcher parts = PLACE.matcher(place);
        if (!parts.matches()) {
            throw new ConnectException(
                    "The sink's records name " + place + ", which is no Postgres table. Empty its state table.");
        }
        return new Target(
                new SourceTable(parts.group(3), parts.group(4)),
                parts.group(1).replace("\"\"", "\""),
                parts.group(2).replace("\"\"", "\""));
    }

    /** With its source, since a second source that is sent to one table must not sweep the first one's rows. */
    String place() {
        return quoted() + " (of " + source.keyspace() + "." + source.name() + ")";
    }

    Target archive(String keySignature) {
        return new Target(source, schema, Names.table(table + "__" + keySignature));
    }

    String storage() {
        return sibling(Names.storage(table));
    }

    /** Another relation of the same schema, for SQL. */
    String sibling(String relation) {
        return Names.quote(schema) + "." + Names.quote(relation);
    }

    String quoted() {
        return sibling(table);
    }
}
