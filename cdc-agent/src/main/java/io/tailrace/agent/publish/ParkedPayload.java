package io.tailrace.agent.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.RowBytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** What the agent parks. Its bytes need neither the registry nor a table's definition to be read. */
public record ParkedPayload(ChangePosition position, Content content) {
    private static final int VERSION = 1;
    private static final int ROW = 0;
    private static final int STATICS = 1;
    private static final int RANGE = 2;
    private static final int PARTITION = 3;
    private static final int MUTATION = 4;
    private static final int WITHHELD = 5;
    private static final int RESYNCED = 6;

    sealed interface Content {}

    /** @param concealed the columns whose values the change lacks */
    public record Decoded(UUID table, long generation, Set<String> concealed, Change change) implements Content {}

    /**
     * A mutation or a damaged part of the log, for which only a resync makes up.
     *
     * @param isResynced whether that was started when it was parked. Earlier releases did so only for damage.
     */
    public record Undecoded(boolean isResynced) implements Content {}

    public byte[] toBytes() {
        ByteSink out = new ByteSink().put(VERSION);
        writeUuid(out, position.node());
        VarInts.writeBytes(out, ByteString.utf8(position.file()));
        VarInts.writeUnsigned(out, position.offset());
        if (content instanceof Decoded decoded) {
            writeDecoded(out, decoded);
        } else {
            out.put(((Undecoded) content).isResynced() ? RESYNCED : WITHHELD);
        }
        return out.toArray();
    }

    private static void writeDecoded(ByteSink out, Decoded decoded) {
        Change change = decoded.change();
        out.put(
                change instanceof Change.RowChange row
                        ? (row.clustering() == null ? STATICS : ROW)
                        : change instanceof Change.RangeDeletion ? RANGE : PARTITION);
        writeUuid(out, decoded.table());
        VarInts.writeUnsigned(out, decoded.generation());
        writeValues(out, decoded.concealed().stream().map(ByteString::utf8).toList());
        writeValues(out, change.key().components());
        if (change instanceof Change.RowChange row) {
            if (row.clustering() != null) {
                writeValues(out, row.clustering());
            }
            RowBytes.write(out, row.row());
            RowBytes.write(out, row.statics());
        } else if (change instanceof Change.RangeDeletion range) {
            writeBound(out, range.start());
            writeBound(out, range.end());
            RowBytes.writeDeletion(out, range.deletion());
        } else {
            RowBytes.writeDeletion(out, ((Change.PartitionDeletion) change).deletion());
        }
    }

    public static ParkedPayload parse(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (in.get() != VERSION) {
            throw new IllegalArgumentException(
                    "a newer release parked it, in version " + bytes[0] + "; upgrade Tailrace here");
        }
        UUID node = new UUID(in.getLong(), in.getLong());
        String file = new String(VarInts.readBytes(in).array(), UTF_8);
        ChangePosition position = new ChangePosition(node, file, VarInts.readUnsigned(in));
        int kind = in.get();
        return new ParkedPayload(
                position,
                switch (kind) {
                    case MUTATION, WITHHELD, RESYNCED -> new Undecoded(kind == RESYNCED);
                    default -> readDecoded(in, kind);
                });
    }

    private static Decoded readDecoded(ByteBuffer in, int kind) {
        UUID table = new UUID(in.getLong(), in.getLong());
        long generation = VarInts.readUnsigned(in);
        Set<String> concealed = new HashSet<>();
        readValues(in).forEach(name -> concealed.add(new String(name.array(), UTF_8)));
        PartitionKey key = PartitionKey.of(readValues(in));
        return new Decoded(
                table,
                generation,
                concealed,
                switch (kind) {
                    case ROW, STATICS ->
                        new Change.RowChange(
                                key, kind == ROW ? readValues(in) : null, RowBytes.read(in), RowBytes.read(in));
                    case RANGE ->
                        new Change.RangeDeletion(key, readBound(in), readBound(in), RowBytes.readDeletion(in));
                    case PARTITION -> new Change.PartitionDeletion(key, RowBytes.readDeletion(in));
                    default -> throw new IllegalArgumentException("its payload is of the unknown kind " + kind);
                });
    }

    private static void writeUuid(ByteSink out, UUID id) {
        out.putFixed(id.getMostSignificantBits(), Long.BYTES).putFixed(id.getLeastSignificantBits(), Long.BYTES);
    }

    private static void writeBound(ByteSink out, Change.Bound bound) {
        writeValues(out, bound.prefix());
        out.put(bound.inclusive() ? 1 : 0);
    }

    private static Change.Bound readBound(ByteBuffer in) {
        return new Change.Bound(readValues(in), in.get() != 0);
    }

    private static void writeValues(ByteSink out, List<ByteString> values) {
        VarInts.writeUnsigned(out, values.size());
        values.forEach(value -> VarInts.writeBytes(out, value));
    }

    private static List<ByteString> readValues(ByteBuffer in) {
        List<ByteString> values = new ArrayList<>();
        for (long left = VarInts.readUnsigned(in); left > 0; left--) {
            values.add(VarInts.readBytes(in));
        }
        return values;
    }
}
