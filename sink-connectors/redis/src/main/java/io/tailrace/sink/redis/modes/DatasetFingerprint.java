package io.tailrace.sink.redis.modes;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.RedisClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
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

    public static String of(RedisClient client) {
        boolean isCluster = client.isCluster();
        int step = isCluster ? SLOTS_FOR_A_TOKEN : Protocol.CLUSTER_HASHSLOTS;
        List<String> keys = IntStream.iterate(0, slot -> slot < Protocol.CLUSTER_HASHSLOTS, slot -> slot + step)
                .mapToObj(slot -> TOKENS + Mirror.tag(slot))
                .toList();
        Map<String, String> tokens = client.get(keys);
        if (tokens.size() < keys.size()) {
            String token = UUID.randomUUID().toString();
            tokens = client.texts(keys, key -> Command.script(MAKE, List.of(key), token));
        }
        List<String> parts = new ArrayList<>(tokens.values());
        if (isCluster) {
            parts.addAll(client.runIds());
        }
        return Hashes.name(String.join(" ", parts));
    }
}
