package io.tailrace.agent.commitlog.segment;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Tells whether the node has kept what was read of a segment. It holds the file open, since a restarting node may unlink it. */
public final class SegmentSyncCheck implements Closeable {
    private static final int WINDOW_BYTES = 64 << 10;

    public enum State {
        /** The node that writes it has not ended, or has not started again. */
        OPEN,
        /** The node has synced it up to the entry. */
        SYNCED,
        /** The node ended without closing it, or it has gone. */
        ORPHANED
    }

    private final SegmentFolders folders;
    private final SegmentName name;
    private final TailOptions options;
    private final @Nullable SegmentFile file;

    public SegmentSyncCheck(SegmentFolders folders, SegmentName name, TailOptions options) throws IOException {
        this.folders = folders;
        this.name = name;
        this.options = options;
        this.file = folders.open(name, ByteBuffer.allocate(WINDOW_BYTES));
    }

    /** Whether the node will write no more to it, so that what is read from now on is what the node has. */
    public boolean isComplete() throws IOException {
        return file == null || index().completed();
    }

    public State stateAt(long entry) throws IOException {
        // In this order, since the node completes a segment before it lets go of it.
        boolean isInUse = isInUse();
        SegmentIndex index = index();
        if (file == null || (index.completed() && index.synced() == file.size())) {
            // A replay puts the file's length in the index.
            return State.ORPHANED;
        }
        return index.completed() || index.synced() > entry ? State.SYNCED : isInUse ? State.OPEN : State.ORPHANED;
    }

    private SegmentIndex index() throws IOException {
        SegmentIndex index = SegmentIndex.NONE;
        for (Path folder : folders.inOrder()) {
            index = index.reread(folder.resolve(name.indexName()));
        }
        return index;
    }

    private boolean isInUse() throws IOException {
        try {
            return !Integer.valueOf(1)
                            .equals(Files.getAttribute(folders.cdcRaw().resolve(name.toString()), "unix:nlink"))
                    && SegmentFolders.segmentsIn(folders.cdcRaw()).stream()
                            .allMatch(other -> other.id() - name.id() < SegmentName.SAME_RUN_IDS);
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** The position of the last entry before any damage, which is as far as a replay comes; -1 if there is none. */
    public long lastSoundEntry(boolean isFinished) throws IOException {
        if (file == null) {
            return -1;
        }
        SoundEntries entries = new SoundEntries();
        SegmentReader reader = new SegmentReader(file, name, 0, options);
        while (reader.read(SegmentIndex.NONE, isFinished, WINDOW_BYTES, entries) == SegmentReader.Stop.MORE) {
            if (entries.isDamaged) {
                break;
            }
        }
        return entries.last;
    }

    private static final class SoundEntries implements EntryHandler {
        private long last = -1;
        private boolean isDamaged;

        @Override
        public void beforeEntries() {}

        @Override
        public void mutation(SegmentName segment, long position, ByteBuffer body) {
            last = isDamaged ? last : position;
        }

        @Override
        public void damage(SegmentName segment, long position, String problem, ByteBuffer bytes) {
            isDamaged = true;
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
