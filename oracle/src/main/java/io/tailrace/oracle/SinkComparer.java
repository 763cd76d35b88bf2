package io.tailrace.oracle;

import com.datastax.oss.driver.api.core.type.DataType;
import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads one of a sandbox's targets. It connects for each read, so that it outlives a restart of the server. */
abstract class SinkComparer {
    private final String name;

    SinkComparer(String name) {
        this.name = name;
    }

    static List<SinkComparer> all(Endpoints endpoints) {
        List<SinkComparer> sinks = new ArrayList<>();
        if (endpoints.has(Part.POSTGRES)) {
            sinks.add(new PostgresComparer(endpoints.jdbcUrl()));
        }
        if (endpoints.has(Part.ELASTICSEARCH)) {
            sinks.add(new ElasticsearchComparer(endpoints.elasticsearch()));
        }
        if (endpoints.has(Part.REDIS)) {
            sinks.add(new RedisComparer(endpoints.redis()));
        }
        if (endpoints.has(Part.ICEBERG)) {
            sinks.add(new IcebergComparer(endpoints.iceberg()));
        }
        if (sinks.isEmpty()) {
            throw new IllegalArgumentException("This sandbox has no sink to compare Cassandra with.");
        }
        return sinks;
    }

    /** Where the target keeps a table, in its own terms. */
    abstract String place(TableContents.Name table);

    /** Each row as a JSON object. A place that is not there yet holds nothing. */
    abstract List<JsonNode> rows(String place);

    /** A column of one of {@link #rows}. */
    JsonNode value(JsonNode row, TableContents.Column column) {
        return row.path(column.name());
    }

    /** What the target should hold for a value that the driver has read. */
    String expected(TableContents.Column column, @Nullable Object value) {
        return Literals.exact(column.type(), value);
    }

    /** One of {@link #rows} in the source's columns. */
    List<String> literals(JsonNode row, List<TableContents.Column> columns) {
        return columns.stream()
                .map(column -> literal(column, value(row, column), SinkJson::read))
                .toList();
    }

    /** Both sides are in the source's columns. */
    final TablePair compare(CqlSource.Selected source) {
        String place = place(source.name());
        List<TableContents.Column> columns = source.columns();
        List<List<String>> wanted = source.rows().stream()
                .map(row -> IntStream.range(0, columns.size())
                        .mapToObj(i -> expected(columns.get(i), row.get(i)))
                        .toList())
                .toList();
        List<List<String>> held =
                rows(place).stream().map(row -> literals(row, columns)).toList();
        TableContents inSource = new TableContents(source.name(), columns, wanted);
        return new TablePair(name, place, inSource, new TableContents(source.name(), columns, held), 0, "");
    }

    final IllegalStateException unreadable(String place, Exception cause) {
        return new IllegalStateException("Cannot read " + place + " from " + name + ": " + cause.getMessage(), cause);
    }

    /** A value of the wrong form is a difference like any other. Nothing is rounded on this side. */
    static String literal(
            TableContents.Column column, JsonNode json, BiFunction<DataType, JsonNode, @Nullable Object> reader) {
        try {
            return Literals.exact(column.type(), reader.apply(column.type(), json));
        } catch (RuntimeException e) {
            return "<no " + column.type().asCql(false, true) + ": " + json + ">";
        }
    }
}
