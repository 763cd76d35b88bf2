package io.tailrace.sink.redis.modes;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.Template;
import io.tailrace.sink.common.spi.TargetStore.Row;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.keys.KeyFormats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/**
 * Keeps each row as JSON. Monotonic: a second key holds the row's version, and outlasts a delete for a time.
 *
 * <p>An event of the version that is held is applied again, so that a replay restores a row which someone deleted.
 */
public final class Mirror {
    public static final Command PROBE = new Command(0, Protocol.Command.EVAL, List.of("return 1", "0"));

    /** The number is their format. A release with another must leave {@code format N} in these, to keep this one out. */
    public static final String VERSION_KEYS = "__tailrace:1:";

    /**
     * A version may be followed by a colon and its table's age mark, and a later table's row wins whatever its version.
     * Both are compared as text, since Lua's numbers are doubles. An empty row is a delete. That of an unselected row which
     * is not there leaves no version, whose name would show the key.
     */
    private static final String SCRIPT = """
            local stamp, row, keep, unselected = unpack(ARGV)
            local held = redis.call('GET', KEYS[2])
            if held then
              local version, age = stamp:match('^(%d+):?(%x*)$')
              local last, since = held:match('^(%d+):?(%x*)$')
              if not last then return redis.error_reply('OTHERFORMAT ' .. (held:match('^format (%d+)') or 'unknown')) end
              if since ~= age then last, version = since, age end
              if #last > #version or #last == #version and last > version then return 0 end
            end
            local kind = redis.call('TYPE', KEYS[1]).ok
            if unselected and kind == 'none' then return 0 end
            if kind ~= 'none' and kind ~= 'string' then return redis.error_reply('WRONGTYPE ' .. kind) end
            if row ~= '' then return redis.call('MSET', KEYS[1], row, KEYS[2], stamp) end
            redis.call('SET', KEYS[2], stamp, 'PX', keep)
            return redis.call('DEL', KEYS[1])
            """;

    private static final String VERSION = """
            if redis.call('TYPE', KEYS[1]).ok ~= 'string' then return false end
            return (redis.call('GET', KEYS[2]) or ''):match('^%d+') or false
            """;

    private static final String REWRITE = """
            local version, row, keep = unpack(ARGV)
            local held = redis.call('GET', KEYS[2])
            if not held or held:match('^%d+') ~= version or redis.call('TYPE', KEYS[1]).ok ~= 'string' then return 0 end
            if row ~= '' then return redis.call('SET', KEYS[1], row) end
            redis.call('SET', KEYS[2], held, 'PX', keep)
            return redis.call('DEL', KEYS[1])
            """;

    /** For each slot, the lowest number that hashes to it. As a hash tag, it puts a version beside any key. */
    private static final int[] TAGS = tags();

    private final KeyFormats formats;
    private final String keepMillis;

    public Mirror(KeyFormats formats, Duration deleteRetention) {
        this.formats = formats;
        this.keepMillis = Long.toString(Math.max(1, deleteRetention.toMillis()));
    }

    /** Throws {@link RejectedRowException} if the row or its key has no JSON, or the templates do not fit the key. */
    public void plan(SinkEvent event, Consumer<Command> commands) {
        String row = event.isDelete() ? "" : event.json();
        String version = stamp(event);
        for (String key : keys(event)) {
            int slot = Command.slotOf(key);

            List<String> arguments =
                    new ArrayList<>(List.of(SCRIPT, "2", key, versionKey(slot, key), version, row, keepMillis));
            if (event.isUnselected()) {
                arguments.add("unselected");
            }
            commands.accept(new Command(slot, Protocol.Command.EVAL, arguments));
        }
    }

    /** Stores rows in one command, which answers 1, or else stores nothing because one of their keys exists. */
    public Command storeNew(List<SinkEvent> events) {
        List<String> pairs = new ArrayList<>(4 * events.size());
        for (SinkEvent event : events) {
            String row = event.json();
            for (String key : keys(event)) {
                Collections.addAll(pairs, key, row, versionKey(Command.slotOf(key), key), stamp(event));
            }
        }
        return new Command(0, Protocol.Command.MSETNX, pairs);
    }

    /** Answers with the version of the row under the key, or with nothing if no sink has stored one there. */
    public static Command readVersion(String key) {
        return Command.script(VERSION, List.of(key, versionKey(Command.slotOf(key), key)));
    }

    /** Replaces the row if it still has that version, which stays. An empty JSON text removes it. */
    public Command rewrite(Row row, String json) {
        List<String> keys = List.of(row.address(), versionKey(Command.slotOf(row.address()), row.address()));
        return Command.script(REWRITE, keys, Long.toString(row.version()), json, keepMillis);
    }

    /**
     * A table that is made again with another key can give a new row the key of an old one, as with {@code 1} and
     * {@code '1'}. Their events are in different partitions, so their versions say nothing of each other.
     */
    private static String stamp(SinkEvent event) {
        Schema key = event.key().schema();
        if (key.parameters() == null || !key.parameters().containsKey(CqlParameters.TABLE_ID)) {
            return Long.toString(event.version());
        }
        String age = key.fields().get(0).schema().parameters().getOrDefault(CqlParameters.DEFINED_AT, "0");
        return event.version() + ":" + Long.toHexString(Long.parseLong(age));
    }

    private static String versionKey(int slot, String key) {
        return VERSION_KEYS + tag(slot) + ":" + key;
    }

    static String tag(int slot) {
        return "{" + TAGS[slot] + "}";
    }

    /** By the record's key alone, which is all that a tombstone has. */
    public List<String> keys(SinkEvent event) {
        List<Template> templates = formats.ownOf(event);
        if (templates.isEmpty()) {
            return List.of(formats.generalKey(event));
        }
        List<String> names = event.keyNames();
        if (!templates.stream()
                .allMatch(template -> Set.copyOf(template.variables()).equals(Set.copyOf(names)))) {
            throw new RejectedRowException("a mirror's key must have each column of the primary key, and no other. Use "
                    + names + " in each template of " + KeyFormats.settingOf(event) + ".");
        }
        List<@Nullable String> parts = event.keyParts();
        return templates.stream()
                .map(template -> template.fill(name -> KeyFormats.escape(parts.get(names.indexOf(name)))))
                .toList();
    }

    private static int[] tags() {
        int[] tags = new int[Protocol.CLUSTER_HASHSLOTS];
        for (int tag = 1, missing = tags.length; missing > 0; tag++) {
            int slot = Command.slotOf(Integer.toString(tag));
            if (tags[slot] == 0) {
                tags[slot] = tag;
                missing--;
            }
        }
        return tags;
    }
}
