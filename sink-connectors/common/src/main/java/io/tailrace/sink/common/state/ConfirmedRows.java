package io.tailrace.sink.common.state;

import io.tailrace.sink.common.rows.Hashes;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Base64;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a replay has met in one partition, as hashes of their addresses. They are kept in the target, in numbered
 * pages, because any task may be the one that sweeps.
 */
public final class ConfirmedRows {
    private static final int PAGE_ROWS = 1 << 16;
    private static final String NO_ROW = "\0no row";

    /** @param rows eight bytes for each, in base64 */
    record Page(String rows) {}

    private final TopicRecords state;
    private final String replay;
    private final int partition;
    private LongStream.Builder unsaved = LongStream.builder();
    private int unsavedRows;
    private int pages;

    public ConfirmedRows(TopicRecords state, String replay, int partition, int pages) {
        this.state = state;
        this.replay = replay;
        this.partition = partition;
        this.pages = pages;
    }

    public static long hash(String place, String address) {
        return Hashes.number(place + "\n" + address);
    }

    public void add(String place, List<String> addresses) {
        // Rows that have no address still leave a hash, which no row has: a sweep must know that the topic could be
        // read.
        for (String address : addresses.isEmpty() ? List.of(NO_ROW) : addresses) {
            unsaved.add(hash(place, address));
            if (++unsavedRows == PAGE_ROWS) {
                save();
            }
        }
    }

    /** Returns how many pages there are. */
    public int save() {
        if (unsavedRows > 0) {
            ByteBuffer bytes = ByteBuffer.allocate(unsavedRows * Long.BYTES);
            bytes.asLongBuffer().put(unsaved.build().toArray());
            unsaved = LongStream.builder();
            unsavedRows = 0;
            String page = TopicRecords.format(new Page(Base64.getEncoder().encodeToString(bytes.array())));
            // The partition's last owner may have written more pages than its position tells of.
            while (!state.store().replace(key(pages), null, page)) {
                pages++;
            }
            pages++;
        }
        return pages;
    }

    /** Reads the pages after those that it knows of, and returns how many there are. */
    public int readInto(HashedRows rows) {
        for (Page page = read(pages); page != null; page = read(++pages)) {
            LongBuffer hashes =
                    ByteBuffer.wrap(Base64.getDecoder().decode(page.rows())).asLongBuffer();
            while (hashes.hasRemaining()) {
                rows.add(hashes.get());
            }
        }
        return pages;
    }

    /** From the last to the first, so that what a crash leaves can still be found. */
    public void discard() {
        unsaved = LongStream.builder();
        unsavedRows = 0;
        while (state.text(key(pages)) != null) {
            pages++;
        }
        while (pages > 0) {
            state.overwrite(key(--pages), null);
        }
    }

    private @Nullable Page read(int page) {
        return TopicRecords.parse(state.text(key(page)), Page.class);
    }

    private String key(int page) {
        return state.pageKey(replay, partition, page);
    }
}
