package io.tailrace.sink.redis.client;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * A command whose keys are all in one slot of a cluster. It may be repeated, and run before or after any other.
 *
 * @param arguments each a text, or bytes that came from the server
 */
public record Command(int slot, Protocol.Command name, List<?> arguments) {
    public static int slotOf(String key) {
        return JedisClusterCRC16.getSlot(key.getBytes(StandardCharsets.UTF_8));
    }

    public static Command get(String key) {
        return new Command(slotOf(key), Protocol.Command.GET, List.of(key));
    }

    public static Command unlink(byte[] key) {
        return new Command(JedisClusterCRC16.getSlot(key), Protocol.Command.UNLINK, List.of(key));
    }

    /** The keys must be in the slot of the first. */
    public static Command script(String script, List<String> keys, String... arguments) {
        List<String> all = new ArrayList<>(List.of(script, Integer.toString(keys.size())));
        all.addAll(keys);
        Collections.addAll(all, arguments);
        return new Command(slotOf(keys.get(0)), Protocol.Command.EVAL, all);
    }

    byte[][] encodedArguments() {
        byte[][] encoded = new byte[arguments.size()][];
        Arrays.setAll(
                encoded,
                i -> arguments.get(i) instanceof byte[] bytes
                        ? bytes
                        : arguments.get(i).toString().getBytes(StandardCharsets.UTF_8));
        return encoded;
    }

    /** Without its arguments, which hold row values. */
    @Override
    public String toString() {
        return name + " in slot " + slot;
    }
}
