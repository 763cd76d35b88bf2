package io.tailrace.it.faults;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.it.Lake;
import io.tailrace.it.Stack;
import io.tailrace.sandbox.layout.Endpoints;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.net.URI;
import java.net.URLConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/** Shows that the pipeline makes progress: a rising number is written to a few rows, and looked for in every sink. */
final class Marks {
    static final String TABLE = Workload.REPLICATED + ".marks";
    /** Enough to fall in every Kafka partition. */
    private static final int ROWS = 16;

    private static final int TIMEOUT_MILLIS = 3000;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Workload workload;
    private final Map<String, Integer> seen = new ConcurrentHashMap<>();
    private int latest;

    Marks(Workload workload) {
        this.workload = workload;
        Stack.source().changeSchema("CREATE TABLE " + TABLE + " (p int PRIMARY KEY, n int) WITH cdc = true");
    }

    synchronized int write() {
        latest++;
        workload.insist(SimpleStatement.newInstance("UPDATE " + TABLE + " USING TIMESTAMP " + latest + " SET n = "
                + latest + " WHERE p IN "
                + IntStream.range(0, ROWS).mapToObj(Integer::toString).collect(Collectors.joining(", ", "(", ")"))));
        return latest;
    }

    /** Returns when every sink has had this mark or a later one. */
    void await(int mark) {
        await(mark, "postgres", Marks::inPostgres);
        await(mark, "redis", Marks::inRedis);
        await(mark, "elasticsearch", Marks::inElasticsearch);
        if (Stack.endpoints().has(Part.ICEBERG)) {
            await(
                    mark,
                    "iceberg",
                    () -> Lake.column(Lake.folderOf(TABLE), "n").stream()
                            .map(Integer::valueOf)
                            .toList());
        }
    }

    /** Returns when a new write has gone all the way. */
    void pass() {
        await(write());
    }

    private void await(int mark, String sink, Callable<List<Integer>> read) {
        Patience.until("mark " + mark + " in " + sink, () -> {
            if (seen.getOrDefault(sink, 0) < mark) {
                List<Integer> marks = read.call();
                seen.merge(sink, marks.size() == ROWS ? Collections.min(marks) : 0, Math::max);
            }
            return seen.get(sink) >= mark;
        });
    }

    /** One that gives up on a frozen server. */
    static Connection postgres() throws SQLException {
        return DriverManager.getConnection(
                Stack.endpoints().jdbcUrl() + "?socketTimeout=" + TIMEOUT_MILLIS / 1000, Endpoints.POSTGRES_USER, "");
    }

    private static List<Integer> inPostgres() throws SQLException {
        List<Integer> marks = new ArrayList<>();
        try (Connection connection = postgres();
                ResultSet rows = connection.createStatement().executeQuery("SELECT n FROM " + TABLE)) {
            while (rows.next()) {
                marks.add(rows.getInt(1));
            }
        }
        return marks;
    }

    private static List<Integer> inRedis() throws IOException {
        try (Jedis redis = new Jedis(URI.create(Stack.endpoints().redis()), TIMEOUT_MILLIS)) {
            return marks(JSON.readTree(redis.mget(IntStream.range(0, ROWS)
                            .mapToObj(p -> TABLE.replace('.', ':') + ":" + p)
                            .toArray(String[]::new))
                    .toString()));
        }
    }

    private static List<Integer> inElasticsearch() throws IOException {
        URLConnection search = URI.create(Stack.endpoints().elasticsearch() + "/" + TABLE + "/_search?size=" + ROWS)
                .toURL()
                .openConnection();
        search.setRequestProperty("Accept", "application/json");
        search.setReadTimeout(TIMEOUT_MILLIS);
        return marks(JSON.readTree(search.getInputStream()));
    }

    private static List<Integer> marks(JsonNode rows) {
        return rows.findValues("n").stream().map(JsonNode::asInt).toList();
    }
}
