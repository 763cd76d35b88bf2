package io.tailrace.sink.redis.modes;

import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.RedisClient;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Optional;

/** A key for each connector and table, with the watermark as a text that sorts by time. */
public final class WatermarkKeys {
    /** The number is their format. */
    private static final String KEYS = "__tailrace:watermarks:1:";

    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter();

    /** A server that has lost the key may have lost the rows too, so only a first watermark makes it. */
    private static final String ADVANCE = """
            if ARGV[1] == '' then redis.call('DEL', KEYS[1]) return 1 end
            local held = redis.call('GET', KEYS[1])
            if not held and ARGV[2] == 'false' then return 0 end
            if not held or held < ARGV[1] then redis.call('SET', KEYS[1], ARGV[1]) end
            return 1
            """;

    private WatermarkKeys() {}

    /** As {@link WatermarkStore#put}. */
    public static boolean put(RedisClient client, String connector, List<WatermarkStore.TableMark> marks) {
        List<Command> commands = marks.stream()
                .map(mark -> Command.script(
                        ADVANCE,
                        List.of(KEYS + connector + ":" + mark.table()),
                        Optional.ofNullable(mark.time()).map(TIME::format).orElse(""),
                        Boolean.toString(mark.isFirst())))
                .toList();
        return client.call("write the keys " + KEYS + "*", () -> client.run(commands)).stream()
                .noneMatch(Long.valueOf(0)::equals);
    }
}
