package io.tailrace.sink.redis;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.write.NewRowPredictor;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.RedisClient;
import io.tailrace.sink.redis.client.RedisSettings;
import io.tailrace.sink.redis.keys.KeyFormats;
import io.tailrace.sink.redis.modes.Invalidation;
import io.tailrace.sink.redis.modes.KeyGroups;
import io.tailrace.sink.redis.modes.Mirror;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/** Sends a batch's commands as one pipeline, and looks at every reply. */
final class RedisWriter implements TargetWriter {
    /** Few enough that a command holds up the server's other clients for less than a millisecond. */
    private static final int NEW_ROWS_AT_ONCE = 100;

    private final NewRowPredictor newRows = new NewRowPredictor();
    private final KeyFormats formats;
    private final RedisClient client;

    /** Null if the sink invalidates. */
    private final @Nullable Mirror mirror;

    RedisWriter(RedisSettings settings) {
        formats = new KeyFormats(settings);
        client = new RedisClient(settings);
        mirror = settings.mirrors() ? new Mirror(formats, settings.deleteRetention()) : null;
    }

    @Override
    public void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        formats.checkTable(events.get(0));
        String action = "write " + events.get(0).shape().table();
        if (mirror != null
                && newRows.areLikely(events)
                && newRows.settle(client.call(action, () -> writeAsNew(mirror, events)))) {
            return;
        }
        List<Command> commands = new ArrayList<>();
        List<SinkEvent> causes = new ArrayList<>();
        Map<String, List<SinkEvent>> groups = new LinkedHashMap<>();
        for (SinkEvent event : events) {
            try {
                plan(
                        event,
                        commands::add,
                        set -> groups.computeIfAbsent(set, unused -> new ArrayList<>())
                                .add(event));
            } catch (RejectedRowException e) {
                rejected.accept(event, String.valueOf(e.getMessage()));
            }
            causes.addAll(Collections.nCopies(commands.size() - causes.size(), event));
        }
        List<@Nullable Object> replies = client.call(action, () -> client.run(commands));
        for (int i = 0; i < replies.size(); i++) {
            if (replies.get(i) instanceof JedisDataException) {
                rejected.accept(
                        causes.get(i),
                        "its key in Redis holds something other than a string. Delete that key, or change "
                                + RedisSettings.KEY_FORMAT + ".");
            }
        }
        // After the rows' own keys, from which a page could be built again meanwhile.
        for (String name : client.call(action, () -> KeyGroups.clear(client, groups.keySet()))) {
            groups.getOrDefault(name, List.of())
                    .forEach(
                            event -> rejected.accept(
                                    event,
                                    "a key that members() names in " + KeyFormats.settingOf(event)
                                            + " holds something other than a set. List the keys with SADD, or correct the template."));
        }
    }

    private void plan(SinkEvent event, Consumer<Command> commands, Consumer<String> sets) {
        if (mirror != null) {
            mirror.plan(event, commands);
        } else {
            Invalidation.plan(formats, event, commands, sets);
        }
    }

    /** False if any row is not new or does not fit, or if the server refuses the command, as a cluster does. */
    private boolean writeAsNew(Mirror mirror, List<SinkEvent> events) {
        Stream<Command> commands = IntStream.iterate(0, at -> at < events.size(), at -> at + NEW_ROWS_AT_ONCE)
                .mapToObj(at -> mirror.storeNew(events.subList(at, Math.min(events.size(), at + NEW_ROWS_AT_ONCE))));
        try {
            return client.stream(commands).stream().allMatch(Long.valueOf(1)::equals);
        } catch (RejectedRowException e) {
            // The replies to the commands before it are still to come.
            client.close();
            return false;
        }
    }

    /** An invalidation stores no row, and has cleared the keys that it could build. */
    @Override
    public void withhold(List<SinkEvent> events) {
        if (mirror != null) {
            TargetWriter.super.withhold(events);
        }
    }

    /** A column may have changed twice in one batch, and the key of the value between may be cached too. */
    @Override
    public boolean needsEveryVersion() {
        return mirror == null;
    }

    @Override
    public void close() {
        client.close();
    }
}
