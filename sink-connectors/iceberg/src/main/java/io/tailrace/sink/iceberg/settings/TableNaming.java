package io.tailrace.sink.iceberg.settings;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.sink.common.settings.Template;
import io.tailrace.sink.common.spi.TableBlockedException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.common.config.ConfigException;

/** Names a topic's table. It needs no event, since the table holds the position from which events are read. */
public final class TableNaming {
    private final Template usual;
    private final Map<String, Template> own = new HashMap<>();

    TableNaming(String usual, Map<String, String> own) {
        this.usual = parse(usual);
        own.forEach((table, text) -> this.own.put(table, parse(text)));
    }

    static Template parse(String text) {
        Template template = new Template(text);
        if (!Set.of("keyspace", "table").containsAll(template.variables())) {
            throw new ConfigException("A table's name may use only ${keyspace} and ${table}.");
        }
        // Each part is a folder's name too.
        if (!template.fill(variable -> "x").matches("[\\w-]+(\\.[\\w-]+)+")) {
            throw new ConfigException("Write the name as namespace.table, with letters, digits, _ and - in each part.");
        }
        return template;
    }

    /** @throws TableBlockedException if it is no row topic */
    public static TableName sourceOf(String topic) {
        return TopicNames.ofRows(topic)
                .map(names -> names.tableOf(topic.substring(names.prefix().length())))
                .filter(source -> source.toString().matches("\\w+\\.\\w+"))
                .orElseThrow(() -> new TableBlockedException(
                        "Its name tells no table. Read only topics named <prefix>-rows.<keyspace>.<table>."));
    }

    public TableIdentifier of(TableName source) {
        return TableIdentifier.parse(own.getOrDefault(source.toString(), usual)
                .fill(variable -> variable.equals("keyspace") ? source.keyspace() : source.table()));
    }
}
