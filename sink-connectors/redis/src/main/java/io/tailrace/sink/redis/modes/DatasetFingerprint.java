package io.tailrace.sink.redis.modes;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.KeyScan;
import io.tailrace.sink.redis.client.RedisClient;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol;

/**
 * A text that changes when a node may have lost keys that the others' records count on. One server loses its rows and its
 * records together. A cluster's node can be emptied alone, which takes its tokens, or come back from an older file or as its
 * replica, which makes it another process.
 */
public final class DatasetFingerprint {
    private static final String TOKENS = "__tailrace:tokens:1:";
    /** Tokens move with their slots, so they stay the same while a cluster is balanced. */
    private static final int SLOTS_FOR_A_TOKEN = 64;

    private static final String MAKE = "redis.call('SET', KEYS[1], ARGV[1], 'NX') return redis.call('GET', KEYS[1])";

    private DatasetFingerprint() {}

    public static String of(RedisClient nodes) {
        boolean isCluster = nodes.isCluster();
        List<String> parts = new ArrayList<>(tokens(nodes, isCluster ? SLOTS_FOR_A_TOKEN : Protocol.CLUSTER_HASHSLOTS));
        if (isCluster) {
            parts.addAll(processes(nodes));
        }
        return HexFormat.of().formatHex(Hashes.sha256(String.join(" ", parts)), 0, 16);
    }

    public static List<String> processes(RedisClient nodes) {
        return nodes.primaries().stream()
                .map(DatasetFingerprint::runId)
                .sorted()
                .toList();
    }

    private static String runId(Connection node) {
        node.sendCommand(Protocol.Command.INFO, "server");
        return KeyScan.text(node.getOne())
                .lines()
                .filter(line -> line.startsWith("run_id:"))
                .findFirst()
                .orElse("");
    }

    private static List<String> tokens(RedisClient nodes, int step) {
        List<String> keys = IntStream.iterate(0, slot -> slot < Protocol.CLUSTER_HASHSLOTS, slot -> slot + step)
                .mapToObj(slot -> TOKENS + Mirror.tag(slot))
                .toList();
        List<@Nullable Object> held = nodes.ask(keys.stream().map(Command::get).toList());
        if (held.contains(null)) {
            String token = UUID.randomUUID().toString();
            held = nodes.ask(
                    keys.stream().map(key -> Command.script(MAKE, key, token)).toList());
        }
        return held.stream()
                .map(reply -> KeyScan.text(Objects.requireNonNull(reply)))
                .toList();
    }
}
