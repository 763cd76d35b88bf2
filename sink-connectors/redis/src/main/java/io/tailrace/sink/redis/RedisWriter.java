package io.tailrace.sink.redis;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceTable;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.common.write.NewRowPredictor;
import io.tailrace.sink.redis.client.Command;
import io.tailrace.sink.redis.client.RedisClient;
import io.tailrace.sink.redis.client.RedisFailure;
import io.tailrace.sink.redis.client.RedisSettings;
import io.tailrace.sink.redis.modes.Mirror;
import io.tailrace.sink.redis.modes.WriteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisException;

/** Sends a batch's commands as one pipeline, and looks at every reply. */
final class RedisWriter implements TargetWriter {
    /** Few enough that a command holds up the server's other clients for less than a millisecond. */
    private static final int NEW_ROWS_AT_ONCE = 100;

    private final NewRowPredictor newRows = new NewRowPredictor();
    private final RedisSettings settings;
    private final WriteMode mode;
    private final RedisClient nodes;

    RedisWriter(RedisSettings settings, WriteMode mode) {
        this.settings = settings;
        this.mode = mode;
        this.nodes = new RedisClient(settings);
    }

    @Override
    public void write(SourceTable table, List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        mode.check(events.get(0));
        try {
            if (!(mode instanceof Mirror mirror
                    && newRows.areLikely(events)
                    && newRows.settle(writeAsNew(mirror, events)))) {
                writeEach(events, rejected);
            }
        } catch (JedisException e) {
            nodes.startOver();
            throw new RedisFailure(e).toException("write " + table, settings);
        }
    }

    /** False if any row is not new or does not fit, or if the server refuses the command, as a cluster does. */
    private boolean writeAsNew(Mirror mirror, List<SinkEvent> events) {
        Stream<Command> commands = IntStream.iterate(0, at -> at < events.size(), at -> at + NEW_ROWS_AT_ONCE)
                .mapToObj(at -> mirror.storeNew(events.subList(at, Math.min(events.size(), at + NEW_ROWS_AT_ONCE))));
        try {
            return nodes.stream(commands).stream().allMatch(Long.valueOf(1)::equals);
        } catch (RejectedRowException e) {
            // The replies to the commands before it are still to come.
            nodes.close();
            return false;
        }
    }

    private void writeEach(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected) {
        List<Command> commands = new ArrayList<>();
        List<SinkEvent> causes = new ArrayList<>();
        for (SinkEvent event : events) {
            try {
                mode.plan(event, command -> {
                    commands.add(command);
                    causes.add(event);
                });
            } catch (RejectedRowException e) {
                rejected.accept(event, String.valueOf(e.getMessage()));
            }
        }
        nodes.run(commands, (index, error) -> {
            if (!new RedisFailure(error).isWrongType()) {
                throw error;
            }
            rejected.accept(
                    causes.get(index),
                    "its key in Redis holds something other than a string. Delete that key, or change "
                            + RedisSettings.KEY_FORMAT + ".");
        });
    }

    /** An invalidation stores no row, and has cleared the keys that it could build. */
    @Override
    public void withhold(SourceTable table, List<SinkEvent> events) {
        if (mode instanceof Mirror) {
            TargetWriter.super.withhold(table, events);
        }
    }

    @Override
    public boolean needsEveryVersion() {
        return mode.needsEveryVersion();
    }

    @Override
    public void close() {
        nodes.close();
    }
}
