package io.tailrace.agent.commitlog.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where unread segments lie. A segment may move to the spool at any moment, and never back. It appears there before it
 * leaves {@code cdc_raw}, so whoever looks in {@code cdc_raw} first does not miss it.
 */
public record SegmentFolders(Path cdcRaw, Path spool) {
    /** Each segment's folder, oldest first. One that is in both counts as spooled. */
    public NavigableMap<SegmentName, Path> list() throws IOException {
        NavigableMap<SegmentName, Path> found = new TreeMap<>();
        for (Path folder : inOrder()) {
            segmentsIn(folder).forEach(name -> found.put(name, folder));
        }
        return found;
    }

    /** Whether Cassandra has marked CDC data in the segment. */
    public boolean isIndexed(SegmentName name) {
        return inOrder().stream().anyMatch(folder -> Files.exists(folder.resolve(name.indexName())));
    }

    /** Null if the segment has gone. */
    public @Nullable SegmentFile open(SegmentName name, ByteBuffer window) throws IOException {
        for (Path folder : inOrder()) {
            try {
                return new SegmentFile(folder.resolve(name.toString()), window);
            } catch (NoSuchFileException e) {
                // It may be in the next.
            }
        }
        return null;
    }

    public boolean hasSpooled() throws IOException {
        return !segmentsIn(spool).isEmpty();
    }

    public List<Path> inOrder() {
        return List.of(cdcRaw, spool);
    }

    /** Oldest first. */
    public static List<SegmentName> segmentsIn(Path folder) throws IOException {
        List<SegmentName> names = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                SegmentName name = SegmentName.parse(file.getFileName().toString());
                if (name != null) {
                    names.add(name);
                }
            }
        }
        names.sort(null);
        return names;
    }

    /** The index goes first: a segment left without one is found abandoned later. */
    public static void delete(Path folder, SegmentName name) throws IOException {
        Files.deleteIfExists(folder.resolve(name.indexName()));
        Files.deleteIfExists(folder.resolve(name.toString()));
    }
}
