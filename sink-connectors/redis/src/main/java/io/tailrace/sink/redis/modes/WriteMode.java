package io.tailrace.sink.redis.modes;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.redis.client.Command;
import java.util.function.Consumer;

/** What the sink does in Redis for a row event. */
public interface WriteMode {
    /** Throws {@link RejectedRowException} if it cannot do all of it. The commands given until then still run. */
    void plan(SinkEvent event, Consumer<Command> commands);

    /** Throws {@link TableBlockedException} if the settings do not fit the event's table. */
    void check(SinkEvent example);

    boolean needsEveryVersion();
}
