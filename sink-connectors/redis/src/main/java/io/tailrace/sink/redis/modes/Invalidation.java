package io.tailrace.sink.redis.modes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.common.settings.Template;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.keys.KeyFormats;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/** Deletes the keys that a row had and has. It needs no versions: one delete too many costs only a cache miss. */
public final class Invalidation {
    public static final Command PROBE = new Command(0, Protocol.Command.PING, List.of());

    private Invalidation() {}

    /**
     * Throws {@link RejectedRowException} if it cannot build every key. What it has given until then is to be done.
     *
     * @param sets takes the names for {@link KeyGroups}
     */
    public static void plan(KeyFormats formats, SinkEvent event, Consumer<Command> commands, Consumer<String> sets) {
        List<Template> templates = formats.ownOf(event);
        Set<String> keys = new LinkedHashSet<>();
        Set<String> groups = new LinkedHashSet<>();
        if (templates.isEmpty()) {
            keys.add(formats.generalKey(event));
        }
        for (Template template : templates) {
            Set<String> names = formats.namesGroup(template) ? groups : keys;
            addKey(template, event, event.before(), names);
            addKey(template, event, event.after(), names);
        }
        // Such a set goes with its last member.
        keys.removeAll(groups);
        keys.forEach(key -> commands.accept(Command.unlink(key.getBytes(UTF_8))));
        groups.forEach(sets);
        if (event.before() != null || event.after() != null) {
            for (Template template : templates) {
                template.variables().forEach(name -> requireColumn(event, name));
                requirePlaceholders(event, template);
            }
        }
    }

    /** The application spells these keys, so nothing is escaped. A null column makes no key. */
    private static void addKey(Template template, SinkEvent event, @Nullable Struct image, Set<String> keys) {
        Map<String, String> values = new HashMap<>();
        for (String name : template.variables()) {
            String value = text(event, image, name);
            if (value == null) {
                return;
            }
            values.put(name, value);
        }
        keys.add(template.fill(name -> Objects.requireNonNull(values.get(name))));
    }

    private static @Nullable String text(SinkEvent event, @Nullable Struct image, String name) {
        for (SourceColumn column : event.shape().values()) {
            if (column.name().equals(name)) {
                try {
                    return image == null ? null : CanonicalJson.text(column.schema(), image.get(column.field()));
                } catch (RejectedRowException e) {
                    throw e.inColumn(name);
                }
            }
        }
        int position = keyPosition(event, name);
        return position < 0 ? null : event.keyParts().get(position);
    }

    /** A key column that was renamed answers to its first name too, the only one that a tombstone knows. */
    private static int keyPosition(SinkEvent event, String name) {
        int position =
                event.shape().key().stream().map(SourceColumn::name).toList().indexOf(name);
        return position >= 0 ? position : event.keyNames().indexOf(name);
    }

    /** Harmless: a key that cannot be built would stay in the cache unnoticed. */
    private static void requireColumn(SinkEvent event, String name) {
        boolean isValue =
                event.shape().values().stream().anyMatch(column -> column.name().equals(name));
        if (isValue && event.isUnwrapped()) {
            throw new RejectedRowException("an unwrapped record has no before image, so the key of the old value of"
                    + " column \"" + name + "\" cannot be cleared. Remove the transform that unwraps it.");
        }
        if (!isValue && keyPosition(event, name) < 0 && !event.shape().dropped().containsKey(name)) {
            throw new RejectedRowException("it has no column \"" + name + "\". Correct " + KeyFormats.settingOf(event)
                    + ", unless the column was added after this event.");
        }
    }

    /** A template with no placeholder is one key, which is not what {@code user:{id}} or {@code user:$id} means. */
    private static void requirePlaceholders(SinkEvent event, Template template) {
        if (template.variables().isEmpty()) {
            String text = template.fill(name -> name);
            event.shape().columns().stream()
                    .map(SourceColumn::name)
                    .filter(name -> Stream.of("{" + name + "}", "$" + name, "<" + name + ">")
                            .anyMatch(text::contains))
                    .findFirst()
                    .ifPresent(name -> {
                        throw new RejectedRowException(text + " in " + KeyFormats.settingOf(event)
                                + " has no placeholder. Write the column as ${" + name + "}.");
                    });
        }
    }
}
