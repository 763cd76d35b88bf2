package io.tailrace.sink.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.Consumer;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol;

/** Lists the keys of one node. */
public final class KeyScan {
    private static final String FIRST_AND_LAST_CURSOR = "0";

    private KeyScan() {}

    /** Returns whether it came to the end. */
    public static boolean over(Connection node, String glob, int maxPages, Consumer<List<String>> pages) {
        String cursor = FIRST_AND_LAST_CURSOR;
        for (int left = maxPages; left > 0; left--) {
            node.sendCommand(Protocol.Command.SCAN, cursor, "MATCH", glob, "COUNT", "2000");
            List<?> page = (List<?>) node.getOne();
            cursor = text(page.get(0));
            pages.accept(((List<?>) page.get(1)).stream().map(KeyScan::text).toList());
            if (cursor.equals(FIRST_AND_LAST_CURSOR)) {
                return true;
            }
        }
        return false;
    }

    public static String text(Object reply) {
        return new String((byte[]) reply, UTF_8);
    }
}
