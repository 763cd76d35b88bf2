package io.tailrace.bench.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.bench.measure.Waits;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** The floors for the Elasticsearch and Redis sinks: one connection sends rows that lie ready in memory. */
public final class BareClients {
    /** The sinks' default. */
    private static final int BATCH = 2000;

    private static final long VERSION = 1_700_000_000_000_000L;

    private BareClients() {}

    /** Bulk requests with external versions, into a new index. Returns rows a second. */
    public static double elasticsearch(String index, JsonNode mappings, int rows) throws Exception {
        JsonRequests.send("PUT", index, JsonRequests.MAPPER.writeValueAsBytes(mappings));
        List<byte[]> bodies = batches(rows)
                .map(batch -> batch.stream()
                        .map(order -> "{\"index\":{\"_id\":\"" + order.id() + "\",\"version\":" + VERSION
                                + ",\"version_type\":\"external\"}}\n" + order.json() + "\n")
                        .collect(Collectors.joining())
                        .getBytes(UTF_8))
                .toList();
        long start = System.nanoTime();
        for (byte[] body : bodies) {
            JsonRequests.send("POST", index + "/_bulk?filter_path=errors", body);
        }
        return rows / Waits.secondsSince(start);
    }

    /** Pipelines of plain SETs, which keep no version and so guard nothing. Returns rows a second. */
    public static double redis(Jedis redis, int rows) {
        List<List<byte[][]>> pipelines = batches(rows)
                .map(batch -> batch.stream()
                        .map(order -> new byte[][] {
                            (Rig.KEYSPACE + ":orders:" + order.id()).getBytes(UTF_8),
                            order.json().getBytes(UTF_8)
                        })
                        .toList())
                .toList();
        long start = System.nanoTime();
        for (List<byte[][]> commands : pipelines) {
            commands.forEach(command -> redis.getConnection().sendCommand(Protocol.Command.SET, command));
            redis.getConnection().getMany(commands.size());
        }
        return rows / Waits.secondsSince(start);
    }

    private static Stream<List<Order>> batches(int rows) {
        return IntStream.iterate(0, first -> first < rows, first -> first + BATCH)
                .mapToObj(first -> IntStream.range(first, Math.min(rows, first + BATCH))
                        .mapToObj(Order::number)
                        .toList());
    }
}
