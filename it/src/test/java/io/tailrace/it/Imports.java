package io.tailrace.it;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Brings rows to a node of {@link Stack} past its commit log. Write them to a table of the same columns without CDC first.
 * Mind that a SELECT at ALL repairs the other replicas through their logs.
 */
public record Imports(int node, String keyspace) {
    /** As {@code nodetool import} does. */
    public void importRows(String from, String to) throws IOException {
        new Nodetool(node).importFolder(keyspace, to, copyOf(from, to));
    }

    /** A table's SSTables, in a new folder that is named as sstableloader wants it for another. */
    Path copyOf(String table, String target) throws IOException {
        String tag = UUID.randomUUID().toString();
        new Nodetool(node).snapshot(keyspace, table, tag);
        Path copy = Files.createDirectories(Stack.sandbox().dir().resolve(Path.of("imports", tag, keyspace, target)));
        Path snapshot = folderOf(table).resolve("snapshots").resolve(tag);
        for (Path file : filesIn(snapshot)) {
            Files.copy(file, copy.resolve(file.getFileName()));
        }
        return copy;
    }

    /** Puts such a copy among a table's own files, under ids of its own. A refresh or a start of the node loads it. */
    static void place(Path copy, Path tableFolder) throws IOException {
        for (Path file : filesIn(copy)) {
            Files.copy(file, tableFolder.resolve(file.getFileName().toString().replaceFirst("-", "-900")));
        }
    }

    Path folderOf(String table) {
        return Stack.sandbox()
                .folder("cassandra-" + node)
                .resolve(Path.of("data", keyspace, table + "-" + idOf(table).replace("-", "")));
    }

    /** Waits until the agent has accounted for the table's present SSTables, and asks for no resync. */
    void awaitAccounted(String table) {
        Path folder = folderOf(table);
        Path ledger = Stack.sandbox().folder("agent-" + node).resolve("offsets/sstables/" + idOf(table) + ".json");
        await().atMost(Stack.TIMEOUT).ignoreExceptions().until(() -> {
            JsonNode json = new ObjectMapper().readTree(ledger.toFile());
            Set<String> present = filesIn(folder).stream()
                    .map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith("-Data.db"))
                    .collect(Collectors.toSet());
            return present.equals(Set.copyOf(json.required("files").findValuesAsText("name")))
                    && !json.requiredAt("/period/changed").asBoolean()
                    && json.required("finding").isNull();
        });
    }

    /** How often the agent has resynced the table. */
    long resyncs(String table) throws IOException {
        try (Stream<String> lines = Files.lines(Stack.sandbox().log("agent-" + node))) {
            return lines.filter(line -> line.contains(keyspace + "." + table + " goes to generation"))
                    .count();
        }
    }

    private String idOf(String table) {
        return Stack.source()
                .session()
                .execute(
                        "SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?",
                        keyspace,
                        table)
                .one()
                .getUuid(0)
                .toString();
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.getFileName().toString().matches("[a-z]{2}-.*"))
                    .toList();
        }
    }
}
