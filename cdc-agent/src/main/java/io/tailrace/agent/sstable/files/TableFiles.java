package io.tailrace.agent.sstable.files;

import io.tailrace.core.tables.TableName;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table's SSTables at one moment. Cassandra writes and removes them under a transaction log in the same folder, so a
 * compaction's outputs take the place of its inputs at once, when that log says COMMIT.
 *
 * @param live the Data.db files
 * @param isBusy whether a transaction is under way
 * @param isFlushing whether one of them is a flush
 */
public record TableFiles(List<Path> live, boolean isBusy, boolean isFlushing) {
    private static final Pattern RECORD = Pattern.compile("(?i)(ADD|REMOVE):\\[.*/([^/,]*),\\d+,\\d+]\\[\\d+]");
    private static final Pattern COMMIT = Pattern.compile("(?im)^COMMIT:");
    private static final String DATA = "Data.db";

    /** Where a table's files may be. One from before Cassandra 2.1 keeps a folder without its id. */
    public static List<Path> folders(List<Path> dataDirectories, TableName table, UUID id) {
        List<Path> folders = new ArrayList<>();
        for (String name : List.of(table.table() + "-" + id.toString().replace("-", ""), table.table())) {
            dataDirectories.forEach(
                    directory -> folders.add(directory.resolve(table.keyspace()).resolve(name)));
        }
        return folders;
    }

    /** Null if files came or went meanwhile. */
    public static @Nullable TableFiles list(List<Path> folders) throws IOException {
        Set<Path> files = filesIn(folders);
        // A transaction has a log of one name in each data directory that it touches.
        Map<String, String> logs = new HashMap<>();
        try {
            for (Path file : files) {
                if (!name(file).endsWith(DATA)) {
                    logs.merge(name(file), Files.readString(file, StandardCharsets.ISO_8859_1) + "\n", String::concat);
                }
            }
        } catch (NoSuchFileException e) {
            return null;
        }
        Set<String> hidden = new HashSet<>();
        for (String log : logs.values()) {
            String unreal = COMMIT.matcher(log).find() ? "REMOVE" : "ADD";
            for (Matcher record = RECORD.matcher(log); record.find(); ) {
                if (record.group(1).equalsIgnoreCase(unreal)) {
                    hidden.add(record.group(2) + DATA);
                }
            }
        }
        return !files.equals(filesIn(folders))
                ? null
                : new TableFiles(
                        files.stream()
                                .filter(file -> name(file).endsWith(DATA) && !hidden.contains(name(file)))
                                .toList(),
                        !logs.isEmpty(),
                        logs.keySet().stream().anyMatch(log -> log.contains("_txn_flush_")));
    }

    private static Set<Path> filesIn(List<Path> folders) throws IOException {
        Set<Path> files = new HashSet<>();
        for (Path folder : folders) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, "{*-*-Data.db,*_txn_*.log}")) {
                entries.forEach(files::add);
            } catch (NoSuchFileException e) {
                // The table has no folder of this name here.
            } catch (DirectoryIteratorException e) {
                throw new IOException(e);
            }
        }
        return files;
    }

    public static String name(Path file) {
        return String.valueOf(file.getFileName());
    }
}
