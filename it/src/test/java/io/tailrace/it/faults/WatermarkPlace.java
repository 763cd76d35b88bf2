package io.tailrace.it.faults;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.it.Lake;
import io.tailrace.it.Stack;
import io.tailrace.oracle.LakeTable;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** Reads a sink's watermark from its documented place, and its rows, with stock clients. */
enum WatermarkPlace {
    POSTGRES {
        @Override
        long watermark(String table) throws SQLException {
            return query("SELECT (extract(epoch FROM complete_until) * 1000)::bigint FROM tailrace.watermarks"
                            + " WHERE keyspace_name || '.' || table_name = '" + table + "'")
                    .stream()
                    .findAny()
                    .orElse(0L);
        }

        @Override
        Set<Integer> keys(String table, List<Integer> wanted) throws SQLException {
            return query("SELECT p FROM " + table).stream().map(Long::intValue).collect(toSet());
        }

        private List<Long> query(String sql) throws SQLException {
            List<Long> values = new ArrayList<>();
            try (Connection connection = Marks.postgres();
                    ResultSet rows = connection.createStatement().executeQuery(sql)) {
                while (rows.next()) {
                    values.add(rows.getLong(1));
                }
            }
            return values;
        }
    },
    ELASTICSEARCH {
        @Override
        long watermark(String table) throws IOException, InterruptedException {
            return millis(post("/tailrace-state/_mget", Map.of("ids", List.of("watermark:elasticsearch:" + table)))
                    .at("/docs/0/_source/complete_until")
                    .asText(null));
        }

        @Override
        Set<Integer> keys(String table, List<Integer> wanted) throws IOException, InterruptedException {
            JsonNode documents = post(
                            "/" + table + "/_mget?_source=false&filter_path=docs._id,docs.found", Map.of("ids", wanted))
                    .required("docs");
            return documents
                    .valueStream()
                    .filter(document -> document.required("found").asBoolean())
                    .map(document -> document.get("_id").asInt())
                    .collect(toSet());
        }

        private JsonNode post(String path, Object body) throws IOException, InterruptedException {
            HttpRequest request = HttpRequest.newBuilder(
                            URI.create(Stack.endpoints().elasticsearch() + path))
                    .timeout(TIMEOUT)
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                    .build();
            return JSON.readTree(
                    HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body());
        }
    },
    REDIS {
        @Override
        long watermark(String table) {
            try (Jedis redis = connect()) {
                return millis(redis.get("__tailrace:watermarks:1:redis:" + table));
            }
        }

        @Override
        Set<Integer> keys(String table, List<Integer> wanted) {
            try (Jedis redis = connect()) {
                List<String> rows = redis.mget(wanted.stream()
                        .map(key -> table.replace('.', ':') + ":" + key)
                        .toArray(String[]::new));
                return IntStream.range(0, wanted.size())
                        .filter(i -> rows.get(i) != null)
                        .mapToObj(wanted::get)
                        .collect(toSet());
            }
        }

        private Jedis connect() {
            return new Jedis(URI.create(Stack.endpoints().redis()), (int) TIMEOUT.toMillis());
        }
    },
    ICEBERG {
        @Override
        long watermark(String table) {
            return millis(LakeTable.at(Lake.folderOf(table))
                    .map(found -> found.summary().get("tailrace.watermark"))
                    .orElse(null));
        }

        @Override
        Set<Integer> keys(String table, List<Integer> wanted) {
            return Lake.column(Lake.folderOf(table), "p").stream()
                    .map(Integer::valueOf)
                    .collect(toSet());
        }
    };

    private static final Duration TIMEOUT = Duration.ofSeconds(3);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    static List<WatermarkPlace> ofSandbox() {
        return Stream.of(values())
                .filter(sink -> Stack.endpoints().has(Part.valueOf(sink.name())))
                .toList();
    }

    /** In milliseconds; 0 for none. */
    abstract long watermark(String table) throws Exception;

    /** Has those of the wanted keys that the sink holds. */
    abstract Set<Integer> keys(String table, List<Integer> wanted) throws Exception;

    String process() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static long millis(String time) {
        return time == null ? 0 : Instant.parse(time).toEpochMilli();
    }
}
