package io.tailrace.sink.redis.client;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/** A command whose keys are all in one slot of a cluster. It may be repeated, and run before or after any other. */
public record Command(int slot, Protocol.Command name, List<String> arguments) {
    public static int slotOf(String key) {
        return JedisClusterCRC16.getSlot(key.getBytes(StandardCharsets.UTF_8));
    }

    public static Command get(String key) {
        return new Command(slotOf(key), Protocol.Command.GET, List.of(key));
    }

    public static Command script(String script, String key, String... arguments) {
        return new Command(
                slotOf(key),
                Protocol.Command.EVAL,
                Stream.concat(Stream.of(script, "1", key), Stream.of(arguments)).toList());
    }

    /** Without its arguments, which hold row values. */
    @Override
    public String toString() {
        return name + " in slot " + slot;
    }
}
