package io.tailrace.sink.iceberg.upkeep;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.storage.FileNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Deletes the sink's own files that no snapshot has: those of failed commits, of killed tasks, and of replaced snapshots. */
final class OrphanFiles {
    private OrphanFiles() {}

    /** @param begunBefore no file that was begun before this can still be committed */
    static void delete(StagedTable table, long begunBefore) {
        TableMetadata held = table.current();
        if (!(table.io() instanceof SupportsPrefixOperations io)) {
            return;
        }
        // By name, since a store may list a location in another spelling.
        Map<String, String> orphans = new HashMap<>();
        for (FileInfo file : io.listPrefix(held.location() + "/")) {
            if (FileNames.isOwnFromBefore(file.location(), held, begunBefore)) {
                orphans.put(FileNames.last(file.location()), file.location());
            }
        }
        Consumer<String> keep = location -> orphans.remove(FileNames.last(location));
        Set<String> manifests = new HashSet<>();
        for (Snapshot snapshot : held.snapshots()) {
            keep.accept(snapshot.manifestListLocation());
            for (ManifestFile manifest : snapshot.allManifests(io)) {
                keep.accept(manifest.path());
                if (manifests.add(manifest.path()) && !orphans.isEmpty()) {
                    forEachFile(manifest, io, held, keep);
                }
            }
        }
        orphans.values().forEach(io::deleteFile);
    }

    private static void forEachFile(ManifestFile manifest, FileIO io, TableMetadata table, Consumer<String> visitor) {
        try (CloseableIterable<? extends ContentFile<?>> files = manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, io, table.specsById())
                : ManifestFiles.readDeleteManifest(manifest, io, table.specsById())) {
            files.forEach(file -> visitor.accept(file.location()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
