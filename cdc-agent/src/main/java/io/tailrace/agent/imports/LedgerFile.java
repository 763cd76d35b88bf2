package io.tailrace.agent.imports;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.agent.disk.StateFile;
import io.tailrace.agent.jmx.FlushCount;
import io.tailrace.agent.sstable.SSTableOrigin.LogPosition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Stores one table's {@link SSTableLedger}. */
final class LedgerFile {
    private final StateFile file;
    private long storedBudget;

    LedgerFile(Path path) {
        file = new StateFile(path, "SSTables that were imported while the agent was down are then not noticed");
    }

    Optional<SSTableLedger> read(long now) {
        List<SSTableLedger> found = new ArrayList<>();
        file.read(json -> {
            JsonNode period = json.required("period");
            storedBudget = json.required("credit").asLong();
            SSTableLedger ledger = new SSTableLedger(
                    new SSTableLedger.Period(
                            period.required("since_ms").asLong(),
                            position(period.required("flushed_before")),
                            period.required("growth").asLong(),
                            period.required("changed").asBoolean(),
                            period.required("merged").asBoolean()),
                    storedBudget,
                    now);
            ledger.lastFlush = position(json.required("last_flush"));
            json.required("flushes").forEach(flush -> ledger.flushes.add(position(flush)));
            JsonNode count = json.required("flush_count");
            ledger.flushCount = new FlushCount(
                    count.required("node_started_at_ms").asLong(),
                    count.required("begun").asLong(),
                    count.required("ended").asLong());
            ledger.finding = json.required("finding").textValue();
            for (JsonNode entry : json.required("files")) {
                SSTableLedger.File sstable = new SSTableLedger.File(
                        entry.required("name").asText(), entry.required("bytes").asLong());
                ledger.files.put(sstable, entry.required("partitions").asLong());
                if (entry.path("foreign").asBoolean()) {
                    ledger.foreignFiles.add(sstable);
                }
            }
            found.add(ledger);
        });
        return found.stream().findAny();
    }

    /** The stored budget must never be short. It is stored with some to spare, so that a busy table is seldom written. */
    void coverBudget(SSTableLedger ledger) throws IOException {
        long left = ledger.budget.left();
        if (left > storedBudget) {
            write(ledger, left + left / 8);
        }
    }

    void write(SSTableLedger ledger) throws IOException {
        write(ledger, ledger.budget.left());
    }

    private void write(SSTableLedger ledger, long budget) throws IOException {
        SSTableLedger.Period period = ledger.period;
        if (period == null) {
            return;
        }
        file.write(json -> {
            put(json.put("credit", budget).put("finding", ledger.finding), "last_flush", ledger.lastFlush);
            put(
                    json.putObject("period")
                            .put("since_ms", period.since())
                            .put("growth", period.growth())
                            .put("changed", period.hasChanged())
                            .put("merged", period.mayHaveMerged()),
                    "flushed_before",
                    period.flushedBefore());
            ArrayNode flushes = json.putArray("flushes");
            ledger.flushes.forEach(
                    flush -> flushes.addArray().add(flush.segment()).add(flush.offset()));
            json.putObject("flush_count")
                    .put("node_started_at_ms", ledger.flushCount.nodeStartedAt())
                    .put("begun", ledger.flushCount.begun())
                    .put("ended", ledger.flushCount.ended());
            ArrayNode files = json.putArray("files");
            ledger.files.forEach((sstable, partitions) -> files.addObject()
                    .put("name", sstable.name())
                    .put("bytes", sstable.bytes())
                    .put("partitions", partitions)
                    .put("foreign", ledger.foreignFiles.contains(sstable)));
        });
        storedBudget = budget;
    }

    private static LogPosition position(JsonNode pair) {
        return new LogPosition(pair.required(0).asLong(), pair.required(1).asLong());
    }

    private static void put(ObjectNode json, String name, LogPosition position) {
        json.putArray(name).add(position.segment()).add(position.offset());
    }
}
