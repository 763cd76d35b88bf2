package io.tailrace.sink.iceberg.index;

import io.tailrace.sink.iceberg.files.LiveFiles;
import io.tailrace.sink.iceberg.files.RowPlace;
import io.tailrace.sink.iceberg.layout.KeyColumns;
import io.tailrace.sink.iceberg.values.KeyHash;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Where each key's row lies. <b>Covered:</b> after {@link #cover}, it leads to every live row of every file that it was asked for.
 * An entry may be left over besides, but then its file has gone or its position is deleted, and neither comes back unless the
 * table is rolled back. So a restart, a rebalance and any engine's compaction need nothing but reading the files that are new.
 * One thread uses it at a time.
 */
public final class RowIndex {
    /** @param extra what {@link #cover} was given for the row */
    public record Entry(String file, int position, ByteBuffer extra) {}

    private static final byte[] NOTHING = {};

    private final IndexStore store;
    private final Map<String, Integer> numbers = new HashMap<>();
    private final Map<Integer, String> files = new HashMap<>();
    private IndexSpace space;
    private int lastNumber;

    public RowIndex(IndexStore store) {
        this.store = store;
        this.space = new IndexSpace(store);
    }

    /** Reads the wanted files that it has not read. Returns how many those were. */
    public int cover(LiveFiles live, Predicate<String> isWanted, KeyColumns keys) {
        return cover(live, isWanted, keys, row -> NOTHING);
    }

    public int cover(LiveFiles live, Predicate<String> isWanted, KeyColumns keys, Function<StructLike, byte[]> extra) {
        numbers.keySet().removeIf(file -> live.get(file) == null);
        files.values().removeIf(file -> live.get(file) == null);
        int read = 0;
        for (FileScanTask task : live.all()) {
            String file = task.file().location();
            if (!numbers.containsKey(file) && isWanted.test(file)) {
                int number = ++lastNumber;
                live.read(
                        task,
                        keys.schema(),
                        (row, position) -> space.put(keys.hashOf(row), valueOf(number, position, extra.apply(row))));
                space.flush();
                note(number, file);
                read++;
            }
        }
        return read;
    }

    private void note(int number, String file) {
        numbers.put(file, number);
        files.put(number, file);
    }

    /** Null for a key that has no row. An entry's position may be deleted. */
    public List<@Nullable Entry> find(List<KeyHash> keys) {
        return space.get(keys).stream().map(this::entryOf).toList();
    }

    /** Hands over each of the changed keys that has an entry, with the place of its new row. */
    public void find(KeyChanges changes, ObjLongConsumer<Entry> found) {
        changes.forEachChunk(IndexSpace.CHUNK, (keys, places) -> {
            List<@Nullable Entry> entries = find(keys);
            for (int i = 0; i < keys.size(); i++) {
                Entry entry = entries.get(i);
                if (entry != null) {
                    found.accept(entry, places[i]);
                }
            }
        });
    }

    /** Hands over all entries, a page at a time. The consumer may call the other methods. */
    public void forEachPage(Consumer<Map<KeyHash, Entry>> pages) {
        KeyHash last = null;
        for (Map<KeyHash, byte[]> page = space.page(null); !page.isEmpty(); page = space.page(last)) {
            Map<KeyHash, Entry> entries = new LinkedHashMap<>();
            for (Map.Entry<KeyHash, byte[]> each : page.entrySet()) {
                last = each.getKey();
                entries.compute(last, (key, absent) -> entryOf(each.getValue()));
            }
            pages.accept(entries);
        }
    }

    /**
     * Takes a commit in, which spares reading its files.
     *
     * @param isLive whether the row at a place of the changes has been committed alive
     */
    public void apply(KeyChanges changes, Map<Integer, DataFile> added, LongPredicate isLive) {
        int base = lastNumber;
        lastNumber += added.keySet().stream().max(Integer::compare).orElse(0);
        changes.forEachChunk(IndexSpace.CHUNK, (keys, places) -> {
            for (int i = 0; i < keys.size(); i++) {
                if (places[i] == KeyChanges.DELETED) {
                    space.put(keys.get(i), null);
                } else if (isLive.test(places[i])) {
                    space.put(
                            keys.get(i),
                            valueOf(base + RowPlace.file(places[i]), RowPlace.position(places[i]), NOTHING));
                }
            }
        });
        space.flush();
        added.forEach((number, file) -> note(base + number, file.location()));
    }

    public void clear() {
        IndexSpace old = space;
        space = new IndexSpace(store);
        numbers.clear();
        files.clear();
        old.drop();
    }

    private static byte[] valueOf(int file, int position, byte[] extra) {
        return ByteBuffer.allocate(2 * Integer.BYTES + extra.length)
                .putInt(file)
                .putInt(position)
                .put(extra)
                .array();
    }

    private @Nullable Entry entryOf(byte @Nullable [] value) {
        if (value == null) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.wrap(value);
        String file = files.get(bytes.getInt());
        return file == null ? null : new Entry(file, bytes.getInt(), bytes.slice());
    }
}
