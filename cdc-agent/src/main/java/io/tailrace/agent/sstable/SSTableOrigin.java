package io.tailrace.agent.sstable;

import io.tailrace.agent.sstable.files.Component;
import io.tailrace.agent.sstable.files.TableFiles;
import io.tailrace.agent.sstable.files.UnreadableSSTableException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.UUID;

/**
 * What {@code Statistics.db} says of where an SSTable comes from.
 *
 * @param isOwn whether this node wrote it
 * @param flushedAt how far the writer's commit log had come at the last flush that went into it
 */
public record SSTableOrigin(boolean isOwn, LogPosition flushedAt, long partitions) {
    private static final SSTableOrigin UNREADABLE = new SSTableOrigin(false, LogPosition.NONE, 0);
    private static final int STATS_SECTION = 2;

    public record LogPosition(long segment, long offset) implements Comparable<LogPosition> {
        public static final LogPosition NONE = new LogPosition(-1, 0);
        private static final Comparator<LogPosition> ORDER =
                Comparator.comparingLong(LogPosition::segment).thenComparingLong(LogPosition::offset);

        @Override
        public int compareTo(LogPosition other) {
            return ORDER.compare(this, other);
        }

        public boolean isAfter(LogPosition other) {
            return compareTo(other) > 0;
        }
    }

    /**
     * A file without sound statistics is not the node's work: someone is copying it in.
     *
     * @throws NoSuchFileException if the SSTable has gone
     */
    public static SSTableOrigin of(Path dataFile, UUID node) throws IOException {
        Path path = dataFile.resolveSibling(TableFiles.name(dataFile).replaceFirst("Data[.]db$", "Statistics.db"));
        try {
            // At one go, since the node replaces the file when the SSTable's level or repair state changes.
            ByteBuffer all = ByteBuffer.wrap(Files.readAllBytes(path));
            ByteBuffer stats = Statistics.section(new Component(path, all.limit()), all, STATS_SECTION);
            long partitions = countOf(stats);
            countOf(stats);
            return new SSTableOrigin(names(stats, node), new LogPosition(stats.getLong(), stats.getInt()), partitions);
        } catch (NoSuchFileException e) {
            if (Files.exists(dataFile)) {
                return UNREADABLE;
            }
            throw e;
        } catch (UnreadableSSTableException
                | IllegalArgumentException
                | BufferUnderflowException
                | IndexOutOfBoundsException
                | ArithmeticException e) {
            return UNREADABLE;
        }
    }

    /** A histogram is a length, and then each bucket's bound and count. */
    private static long countOf(ByteBuffer stats) {
        long count = 0;
        for (int buckets = stats.getInt(); buckets > 0; buckets--) {
            stats.getLong();
            count += stats.getLong();
        }
        return count;
    }

    /** The writer's host id lies behind fields that differ with each format, and no other can hold these 128 random bits. */
    private static boolean names(ByteBuffer stats, UUID node) {
        for (int at = stats.limit() - 2 * Long.BYTES; at >= stats.position(); at--) {
            if (stats.getLong(at) == node.getMostSignificantBits()
                    && stats.getLong(at + Long.BYTES) == node.getLeastSignificantBits()) {
                return true;
            }
        }
        return false;
    }
}
