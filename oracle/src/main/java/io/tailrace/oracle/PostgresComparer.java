package io.tailrace.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.type.ContainerType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tailrace.sandbox.layout.Endpoints;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

final class PostgresComparer extends SinkComparer {
    private static final String UNDEFINED_TABLE = "42P01";

    /** Those that Postgres or the sink has a use for. */
    private static final Pattern TAKEN_COLUMN =
            Pattern.compile("tableoid|[xc]m(in|ax)|ctid|__(row_version|deleted|op|cause|ts_us|key_spelling|overflow)");

    private static final Map<DataType, Map<String, String>> INFINITIES = Map.of(
            DataTypes.TIMESTAMP,
            Map.of("-infinity", "-292275055-05-16T16:47:04.192Z", "infinity", "+292278994-08-17T07:12:55.807Z"),
            DataTypes.DATE,
            Map.of("-infinity", "-5877641-06-23", "infinity", "+5881580-07-11"));

    private final String url;

    PostgresComparer(String url) {
        super("Postgres");
        this.url = url;
    }

    @Override
    String place(TableContents.Name table) {
        return quoted(table.keyspace()) + "."
                + quoted(name(table.table(), table.table().startsWith("__tailrace")));
    }

    @Override
    List<JsonNode> rows(String table) {
        List<JsonNode> rows = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection(url, Endpoints.POSTGRES_USER, "");
                Statement statement = connection.createStatement()) {
            statement.execute("SET timezone = 'UTC'; SET intervalstyle = 'iso_8601'");
            try (ResultSet result = statement.executeQuery("SELECT to_jsonb(t.*)::text FROM " + table + " t")) {
                while (result.next()) {
                    rows.add(SinkJson.parse(result.getString(1)));
                }
            }
        } catch (SQLException e) {
            if (!UNDEFINED_TABLE.equals(e.getSQLState())) {
                throw unreadable(table, e);
            }
        }
        return rows;
    }

    @Override
    JsonNode value(JsonNode row, TableContents.Column column) {
        return finite(
                column.type(),
                row.path(name(column.name(), TAKEN_COLUMN.matcher(column.name()).matches())));
    }

    @Override
    String expected(TableContents.Column column, @Nullable Object value) {
        return Literals.inPostgres(column, value);
    }

    /** Postgres's infinities stand for the ends of Cassandra's ranges. */
    private static JsonNode finite(DataType type, JsonNode value) {
        if (type instanceof ContainerType container && value.isArray()) {
            ArrayNode elements = JsonNodeFactory.instance.arrayNode();
            value.forEach(element -> elements.add(finite(container.getElementType(), element)));
            return elements;
        }
        String end = INFINITIES.getOrDefault(type, Map.of()).get(value.asText());
        return end == null ? value : JsonNodeFactory.instance.textNode(end);
    }

    /** By the manual's rule, and with none of the sink's code. */
    private static String name(String name, boolean isTaken) {
        if (!isTaken && name.getBytes(UTF_8).length <= 63) {
            return name;
        }
        String start = name;
        while (start.getBytes(UTF_8).length > 50) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + "_" + SinkJson.hash(name);
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
