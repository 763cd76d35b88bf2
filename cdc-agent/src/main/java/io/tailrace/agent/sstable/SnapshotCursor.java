package io.tailrace.agent.sstable;

import io.tailrace.agent.sstable.files.SSTable;
import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.VarInts;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;

/**
 * Where a merge stands. It holds offsets into the files' plain bytes, and no keys or values. Only a partition can start
 * at offset 0, so elsewhere that means none.
 *
 * @param places one for each file
 * @param staticsSent whether the current partition's static cells have been returned
 * @param rangeFile the file with the marker at which the merged range deletion under way started
 * @param rangeOffset that marker
 */
record SnapshotCursor(List<Place> places, boolean staticsSent, int rangeFile, long rangeOffset) {
    private static final String VERSION = "1:";

    /**
     * @param partition the file's current or next partition
     * @param item the next item in it, if it is being merged
     * @param range the marker that opened the file's range deletion over that item
     */
    record Place(long partition, long item, long range) {}

    static SnapshotCursor start(int files) {
        return new SnapshotCursor(Collections.nCopies(files, new Place(0, 0, 0)), false, 0, 0);
    }

    String toText(List<SSTable> files) {
        ByteSink out = new ByteSink().put(staticsSent ? 1 : 0);
        VarInts.writeUnsigned(out, rangeFile);
        VarInts.writeUnsigned(out, rangeOffset);
        for (Place place : places) {
            VarInts.writeUnsigned(out, place.partition());
            VarInts.writeUnsigned(out, place.item());
            VarInts.writeUnsigned(out, place.range());
        }
        // The checksum ties the offsets to these very files.
        CRC32 crc = new CRC32();
        crc.update(out.toArray());
        for (SSTable file : files) {
            crc.update((file.data().path().getFileName() + " " + file.data().size()).getBytes(StandardCharsets.UTF_8));
        }
        out.putFixed(crc.getValue(), Integer.BYTES);
        return VERSION + Base64.getUrlEncoder().withoutPadding().encodeToString(out.toArray());
    }

    static SnapshotCursor parse(String text, List<SSTable> files) throws InvalidCursorException {
        if (!text.startsWith(VERSION)) {
            throw new InvalidCursorException("was written by another version of Tailrace");
        }
        String problem = "is damaged, or belongs to other files";
        try {
            ByteBuffer in = ByteBuffer.wrap(Base64.getUrlDecoder().decode(text.substring(VERSION.length())));
            boolean staticsSent = in.get() != 0;
            int rangeFile = (int) VarInts.readUnsigned(in);
            long rangeOffset = VarInts.readUnsigned(in);
            List<Place> places = new ArrayList<>();
            while (places.size() < files.size()) {
                places.add(new Place(VarInts.readUnsigned(in), VarInts.readUnsigned(in), VarInts.readUnsigned(in)));
            }
            SnapshotCursor cursor = new SnapshotCursor(places, staticsSent, rangeFile, rangeOffset);
            if (!cursor.toText(files).equals(text)) {
                throw new InvalidCursorException(problem);
            }
            return cursor;
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            throw new InvalidCursorException(problem);
        }
    }
}
