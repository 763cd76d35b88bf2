package io.tailrace.console.watch;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.admin.status.Status;
import io.tailrace.support.errors.SetupException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** @param tables by name, those that the sink reads */
public record SinkDetail(@JsonUnwrapped Status.Sink sink, Map<String, Status.Copy> tables) {
    /** @throws SetupException if the pipeline has no such sink */
    public static SinkDetail of(Status status, String name) {
        Status.Sink sink = status.sinks().stream()
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElseThrow(() -> new SetupException("No sink called " + name + " reads this pipeline's topics."));
        Map<String, Status.Copy> tables = new TreeMap<>();
        for (Status.Table table : status.tables()) {
            Optional.ofNullable(table.sinks().get(name)).ifPresent(copy -> tables.put(table.name(), copy));
        }
        return new SinkDetail(sink, tables);
    }
}
