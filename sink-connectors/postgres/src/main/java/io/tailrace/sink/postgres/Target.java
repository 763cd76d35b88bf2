package io.tailrace.sink.postgres;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tailrace.sink.common.JsonRows;
import io.tailrace.sink.common.RowEvent;
import io.tailrace.sink.common.SourceTable;
import io.tailrace.sink.common.Template;
import org.apache.kafka.common.config.ConfigException;

/** Where a source table's rows go, by the names that Postgres has. */
record Target(SourceTable source, String schema, String table) {

    /** It is split before it is filled, so a dot in a topic's name is part of a name. */
    record Format(Template schema, Template table) {
        static Format parse(String text) {
            int dot = text.indexOf('.');
            if (dot < 0 || dot != text.lastIndexOf('.') || text.contains("\"")) {
                throw new ConfigException("Write it as schema.table, with one dot and no quotes: public.${table}.");
            }
            return new Format(Template.forNames(text.substring(0, dot)), Template.forNames(text.substring(dot + 1)));
        }

        Target targetOf(RowEvent event) {
            return new Target(
                    event.shape().table(), Names.schema(schema.nameOf(event)), Names.table(table.nameOf(event)));
        }
    }

    static Target at(String place) {
        JsonNode parts = JsonRows.parseOrMissing(place);
        return new Target(
                new SourceTable(parts.path(0).asText(), parts.path(1).asText()),
                parts.path(2).asText(),
                parts.path(3).asText());
    }

    /** With its source, since a second source that is sent to one table must not sweep the first one's rows. */
    String place() {
        return JsonNodeFactory.instance
                .arrayNode()
                .add(source.keyspace())
                .add(source.name())
                .add(schema)
                .add(table)
                .toString();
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
