package io.tailrace.agent.imports;

import io.tailrace.agent.sstable.files.TableFiles;
import io.tailrace.agent.tables.LocalNode;
import io.tailrace.agent.tables.TableCapture;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.ControlRecord;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The captured tables with their ledgers, each in a file of its own. Not for use by several threads at once. */
final class WatchedTables {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedTables.class);

    private final LocalNode node;
    private final Path folder;
    private final InstantSource clock = InstantSource.system();
    private final Map<UUID, WatchedTable> tables = new HashMap<>();
    private final Map<UUID, Long> askedFor = new HashMap<>();
    private final Map<TableName, Long> counted = new HashMap<>();

    WatchedTables(LocalNode node, Path folder) throws IOException {
        this.node = node;
        this.folder = folder;
        forgetUncaptured();
        count();
    }

    private void forgetUncaptured() throws IOException {
        Set<String> wanted = node.captures().all().values().stream()
                .map(capture -> capture.tableId() + ".json")
                .collect(Collectors.toSet());
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*-*.json")) {
            for (Path file : files) {
                if (!wanted.contains(TableFiles.name(file))) {
                    Files.delete(file);
                }
            }
        }
    }

    /** Follows the catalog, and adds to each table's budget what was read of it. Only the log's thread may call it. */
    void count() throws IOException {
        Map<UUID, TableDefinition> captured = new HashMap<>();
        node.catalog()
                .layouts()
                .captured()
                .forEach(layout -> captured.put(layout.definition().id(), layout.definition()));
        // The catalog keeps a dropped table for a while, and its successor's changes are counted under the same name.
        captured.keySet().removeIf(id -> !node.catalog().exists(id));
        for (UUID id : List.copyOf(tables.keySet())) {
            if (!captured.containsKey(id)) {
                tables.remove(id);
                askedFor.remove(id);
                Files.deleteIfExists(folder.resolve(id + ".json"));
            }
        }
        for (TableDefinition definition : captured.values()) {
            WatchedTable table = watched(definition, node.catalog().isCreatedWithCdc(definition.id()));
            long logged = node.metrics().logged(table.name);
            table.ledger.budget.add(logged - counted.getOrDefault(table.name, 0L));
            counted.put(table.name, logged);
            table.file.coverBudget(table.ledger);
        }
    }

    WatchedTable watched(TableDefinition definition, boolean isCreatedWithCdc) {
        return tables.computeIfAbsent(definition.id(), id -> {
            LedgerFile file = new LedgerFile(folder.resolve(id + ".json"));
            long now = clock.millis();
            SSTableLedger ledger = file.read(now)
                    .orElseGet(() -> isCreatedWithCdc
                            ? SSTableLedger.sinceBirth(definition.definedAt() / 1000)
                            : new SSTableLedger(null, PartitionBudget.UNKNOWN, now));
            return new WatchedTable(definition.name(), id, ledger, file);
        });
    }

    List<WatchedTable> all() {
        return List.copyOf(tables.values());
    }

    boolean has(WatchedTable table) {
        return table.equals(tables.get(table.id));
    }

    /** A table waits for the end of this node's snapshot, which would never come under a series of imports. */
    List<ControlRecord.Resync> requests() {
        List<ControlRecord.Resync> requests = new ArrayList<>();
        tables.forEach((id, table) -> {
            TableCapture capture = node.captures().all().get(table.name);
            String finding = table.ledger.finding;
            if (finding != null
                    && capture != null
                    && capture.tableId().equals(id)
                    && capture.stage() instanceof TableCapture.Done) {
                Long generation = capture.generation() + 1;
                if (!generation.equals(askedFor.put(id, generation))) {
                    LOG.warn("{} is resynced, since {}", table.name, finding);
                }
                requests.add(
                        new ControlRecord.Resync(table.name, id, generation, "on node " + node.id() + ", " + finding));
            }
        });
        return requests;
    }
}
