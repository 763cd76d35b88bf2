package io.tailrace.agent.commitlog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.agent.disk.StateFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** For each segment id, the file position before which Kafka has acknowledged everything. */
public final class OffsetStore {
    private final StateFile file;
    private Map<Long, Long> positions;

    public OffsetStore(Path folder) {
        file = new StateFile(folder.resolve("offsets.json"), "cdc_raw is then published again, which is harmless");
        Map<Long, Long> stored = new HashMap<>();
        file.read(json -> json.required("segments")
                .properties()
                .forEach(segment -> stored.put(
                        Long.valueOf(segment.getKey()), segment.getValue().asLong())));
        positions = Map.copyOf(stored);
    }

    public Map<Long, Long> positions() {
        return positions;
    }

    public void store(Map<Long, Long> acknowledged) throws IOException {
        if (!acknowledged.equals(positions)) {
            file.write(json -> {
                ObjectNode segments = json.putObject("segments");
                acknowledged.forEach((id, position) -> segments.put(id.toString(), position));
            });
            positions = acknowledged;
        }
    }
}
