package io.tailrace.sink.redis.modes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.RedisClient;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/** Deletes the keys that are listed in an application's sets, and takes them off those sets. */
public final class KeyGroups {
    private static final String FIRST_AND_LAST_CURSOR = "0";
    private static final String MEMBERS_AT_ONCE = "500";
    private static final int SETS_AT_ONCE = 100;

    private record Page(String set, String cursor) {
        Command scan() {
            return new Command(
                    Command.slotOf(set), Protocol.Command.SSCAN, List.of(set, cursor, "COUNT", MEMBERS_AT_ONCE));
        }

        Command remove(List<byte[]> members) {
            return new Command(
                    Command.slotOf(set),
                    Protocol.Command.SREM,
                    Stream.concat(Stream.of(set), members.stream()).toList());
        }
    }

    private KeyGroups() {}

    /** Returns the names that hold something other than a set. */
    public static Set<String> clear(RedisClient client, Collection<String> sets) {
        Set<String> others = new HashSet<>();
        Deque<Page> waiting = new ArrayDeque<>();
        sets.forEach(set -> waiting.add(new Page(set, FIRST_AND_LAST_CURSOR)));
        while (!waiting.isEmpty()) {
            List<Page> pages = Stream.generate(waiting::remove)
                    .limit(Math.min(SETS_AT_ONCE, waiting.size()))
                    .toList();
            List<@Nullable Object> replies =
                    client.run(pages.stream().map(Page::scan).toList());
            Map<Page, List<byte[]>> found = new HashMap<>();
            for (int i = 0; i < pages.size(); i++) {
                Page page = pages.get(i);
                if (replies.get(i) instanceof List<?> reply) {
                    String cursor = new String((byte[]) reply.get(0), UTF_8);
                    if (!cursor.equals(FIRST_AND_LAST_CURSOR)) {
                        waiting.add(new Page(page.set(), cursor));
                    }
                    found.put(
                            page,
                            ((List<?>) reply.get(1))
                                    .stream().map(byte[].class::cast).toList());
                } else {
                    others.add(page.set());
                }
            }
            found.values().removeIf(List::isEmpty);
            delete(client, found);
        }
        return others;
    }

    /**
     * A cluster cannot delete a key and its entry in one step. The key goes first, so that a crash leaves it listed. It goes
     * again afterwards, since the application may have cached it in between, and would then have a key that no set lists.
     */
    private static void delete(RedisClient client, Map<Page, List<byte[]>> found) {
        List<Command> keys = found.values().stream()
                .flatMap(List::stream)
                .map(Command::unlink)
                .toList();
        client.run(keys);
        client.run(found.entrySet().stream()
                .map(each -> each.getKey().remove(each.getValue()))
                .toList());
        client.run(keys);
    }
}
