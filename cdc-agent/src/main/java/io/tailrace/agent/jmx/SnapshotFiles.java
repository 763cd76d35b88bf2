package io.tailrace.agent.jmx;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.agent.sstable.files.TableFiles;
import io.tailrace.agent.sstable.files.UnreadableSSTableException;
import io.tailrace.core.tables.TableName;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** Finds a snapshot's data files. They are spread over the data directories, one of which has the list of all. */
final class SnapshotFiles {
    private static final String MANIFEST = "manifest.json";
    private static final String REMEDY = "Let the agent read every data directory, at the path that the node uses."
            + " If the snapshot was cleared, take a new one.";

    private SnapshotFiles() {}

    static List<Path> find(List<Path> dataDirectories, TableName table, UUID tableId, String tag) throws IOException {
        List<Path> folders = TableFiles.folders(dataDirectories, table, tableId).stream()
                .map(folder -> folder.resolve("snapshots").resolve(tag))
                .toList();
        List<Path> files = new ArrayList<>();
        Path manifest = folders.get(0).resolve(MANIFEST);
        for (Path folder : folders) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, "*-Data.db")) {
                entries.forEach(files::add);
                manifest = Files.exists(folder.resolve(MANIFEST)) ? folder.resolve(MANIFEST) : manifest;
            } catch (NoSuchFileException e) {
                // This directory has no part of the snapshot, or the manifest will tell.
            } catch (AccessDeniedException e) {
                throw new UnreadableSSTableException(folder, "permission is denied", REMEDY);
            }
        }
        Set<String> listed = listedIn(manifest);
        Set<String> missing = new TreeSet<>(listed);
        for (Path file : files) {
            String name = String.valueOf(file.getFileName());
            missing.remove(name);
            if (!listed.contains(name)) {
                throw new UnreadableSSTableException(file, "the snapshot's manifest omits it", "Take a new snapshot.");
            }
        }
        if (!missing.isEmpty()) {
            throw new UnreadableSSTableException(
                    manifest.resolveSibling(missing.iterator().next()),
                    "the snapshot's manifest lists it, but no data directory has it",
                    REMEDY);
        }
        Collections.sort(files);
        return files;
    }

    private static Set<String> listedIn(Path manifest) throws IOException {
        JsonNode files;
        try {
            files = new ObjectMapper().readTree(Files.readAllBytes(manifest)).path("files");
        } catch (NoSuchFileException | AccessDeniedException e) {
            throw new UnreadableSSTableException(manifest, "no data directory has it in readable form", REMEDY);
        } catch (JsonProcessingException e) {
            throw new UnreadableSSTableException(manifest, "it is not JSON", "Take a new snapshot.");
        }
        if (!files.isArray()) {
            throw new UnreadableSSTableException(manifest, "it has no list of files", "Take a new snapshot.");
        }
        Set<String> names = new TreeSet<>();
        files.forEach(file -> names.add(file.asText()));
        // A secondary index has a folder whose name starts with a dot.
        names.removeIf(name -> name.startsWith("."));
        return names;
    }
}
