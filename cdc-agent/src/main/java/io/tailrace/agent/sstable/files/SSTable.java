package io.tailrace.agent.sstable.files;

import io.tailrace.core.merge.Deletion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An SSTable of a known version. The big format and BTI differ in their indexes, which are not read, so only the
 * generation of the version matters.
 *
 * @param fromCassandra5 whether it is of version oa or da
 */
public record SSTable(Component data, boolean fromCassandra5) {
    private static final String DATA = "Data.db";
    private static final Pattern NAME = Pattern.compile("([a-z]+)-[0-9a-z_]+-([a-z]+)-Data\\.db");
    private static final Set<String> CASSANDRA_4 = Set.of("big na", "big nb");
    private static final Set<String> CASSANDRA_5 = Set.of("big oa", "bti da");
    private static final byte NOT_DELETED = (byte) 0x80;

    public static SSTable at(Path dataFile) throws IOException {
        Matcher name = NAME.matcher(String.valueOf(dataFile.getFileName()));
        if (!name.matches()) {
            throw new UnreadableSSTableException(
                    dataFile,
                    "it is not named like an SSTable of Cassandra 4 or 5",
                    UnreadableSSTableException.REWRITE);
        }
        String version = name.group(2) + " " + name.group(1);
        if (!CASSANDRA_4.contains(version) && !CASSANDRA_5.contains(version)) {
            throw new UnreadableSSTableException(
                    dataFile,
                    "its format is " + version + ", and Tailrace reads big na, nb and oa, and bti da",
                    "If it is older, run `nodetool upgradesstables` and take a new snapshot. If newer, upgrade Tailrace.");
        }
        return new SSTable(Component.at(dataFile), CASSANDRA_5.contains(version));
    }

    public Component statistics() throws IOException {
        return Component.at(sibling("Statistics.db"));
    }

    public Chunks chunks() throws IOException {
        Path offsets = sibling("CompressionInfo.db");
        Path checksums = sibling("CRC.db");
        if (Files.exists(offsets)) {
            return CompressedChunks.open(data, Component.at(offsets));
        }
        if (Files.exists(checksums)) {
            return PlainChunks.open(data, Component.at(checksums));
        }
        throw new UnreadableSSTableException(
                data.path(),
                "neither " + offsets.getFileName() + " nor " + checksums.getFileName() + " lies beside it",
                UnreadableSSTableException.REWRITE);
    }

    /** Unlike other deletions, a partition's is written in full. */
    public Deletion readPartitionDeletion(ByteBuffer in) {
        if (!fromCassandra5) {
            long second = Integer.toUnsignedLong(in.getInt());
            long timestamp = in.getLong();
            return timestamp == Long.MIN_VALUE ? Deletion.NONE : new Deletion(timestamp, second);
        }
        if (in.get(in.position()) == NOT_DELETED) {
            in.get();
            return Deletion.NONE;
        }
        return new Deletion(in.getLong(), Integer.toUnsignedLong(in.getInt()));
    }

    private Path sibling(String component) {
        String name = String.valueOf(data.path().getFileName());
        return data.path().resolveSibling(name.substring(0, name.length() - DATA.length()) + component);
    }
}
