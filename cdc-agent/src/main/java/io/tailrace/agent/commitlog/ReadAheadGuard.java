package io.tailrace.agent.commitlog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.agent.commitlog.segment.EntryHandler;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.commitlog.segment.SegmentSyncCheck;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.agent.disk.StateFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices when the node has lost entries that were published before it synced them.
 *
 * <p>A segment is noted on disk <em>before</em> the first such entry is sent, and stays noted until the node has synced the
 * last. How far it was published is known only in memory, and after a clean stop. So an agent that died with its node cannot
 * rule a loss out, whatever its offsets say, and one that outlived it reads the segment again to see.
 */
public final class ReadAheadGuard implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ReadAheadGuard.class);
    private static final long UNKNOWN = Long.MAX_VALUE;

    private static final class UnsyncedSegment {
        private final SegmentSyncCheck check;
        private long lastSent;
        /** Whether the file allows for more to be sent. */
        private boolean isOpenEnded;

        UnsyncedSegment(SegmentSyncCheck check, long lastSent) {
            this.check = check;
            this.lastSent = lastSent;
            this.isOpenEnded = lastSent == UNKNOWN;
        }
    }

    private final SegmentFolders folders;
    private final TailOptions options;
    private final LossRecorder loss;
    private final StateFile file;
    private final Map<SegmentName, UnsyncedSegment> unsynced = new HashMap<>();
    private @Nullable SegmentName complete;
    private @Nullable SegmentName currentSegment;
    private long currentEntry;

    public ReadAheadGuard(Path stateDir, SegmentFolders folders, TailOptions options, LossRecorder loss)
            throws IOException {
        this.folders = folders;
        this.options = options;
        this.loss = loss;
        file = new StateFile(
                stateDir.resolve("read-ahead.json"), "writes that a power failure took are then not noticed");
        Map<SegmentName, Long> stored = new HashMap<>();
        file.read(json -> json.required("segments")
                .forEach(segment -> stored.put(
                        new SegmentName(
                                segment.required("format").asInt(),
                                segment.required("id").asLong()),
                        segment.path("last_sent").asLong(UNKNOWN))));
        for (Map.Entry<SegmentName, Long> segment : stored.entrySet()) {
            unsynced.put(
                    segment.getKey(),
                    new UnsyncedSegment(new SegmentSyncCheck(folders, segment.getKey(), options), segment.getValue()));
        }
    }

    /** Lets {@link #beforeSend} know which entry the handler has in hand. */
    public EntryHandler around(EntryHandler handler) {
        return !options.readAhead()
                ? handler
                : new EntryHandler() {
                    @Override
                    public void beforeEntries() throws IOException {
                        handler.beforeEntries();
                    }

                    @Override
                    public void mutation(SegmentName segment, long position, ByteBuffer body) throws IOException {
                        currentSegment = segment;
                        currentEntry = position;
                        try {
                            handler.mutation(segment, position, body);
                        } finally {
                            currentSegment = null;
                        }
                    }

                    @Override
                    public void damage(SegmentName segment, long position, String problem, ByteBuffer bytes)
                            throws IOException {
                        handler.damage(segment, position, problem, bytes);
                    }
                };
    }

    /** @throws KafkaException if the record must not be sent, since the note cannot be stored */
    public void beforeSend() {
        SegmentName name = currentSegment;
        if (name == null || name.equals(complete)) {
            return;
        }
        try {
            noteUnsynced(name);
        } catch (IOException e) {
            throw new KafkaException("Cannot write " + file.path() + ": " + e.getMessage(), e);
        }
    }

    private void noteUnsynced(SegmentName name) throws IOException {
        UnsyncedSegment segment = unsynced.get(name);
        if (segment == null) {
            SegmentSyncCheck check = new SegmentSyncCheck(folders, name, options);
            if (check.isComplete()) {
                check.close();
                complete = name;
                return;
            }
            segment = new UnsyncedSegment(check, currentEntry);
            unsynced.put(name, segment);
        }
        if (!segment.isOpenEnded) {
            store(false);
            segment.isOpenEnded = true;
        }
        segment.lastSent = Math.max(segment.lastSent, currentEntry);
    }

    /** Called before segments are deleted, and not before the node has answered this process: its replay is then over. */
    public void review() throws IOException {
        int before = unsynced.size();
        for (SegmentName name : List.copyOf(unsynced.keySet())) {
            UnsyncedSegment segment = unsynced.get(name);
            if (segment != null && isSettled(name, segment)) {
                unsynced.remove(name);
                segment.check.close();
            }
        }
        if (unsynced.size() != before) {
            store(false);
        }
    }

    private boolean isSettled(SegmentName name, UnsyncedSegment segment) throws IOException {
        SegmentSyncCheck.State state = segment.check.stateAt(segment.lastSent);
        if (state == SegmentSyncCheck.State.OPEN && segment.lastSent == UNKNOWN) {
            // The node has outlived the last agent, so the file still has all that was sent.
            segment.lastSent = segment.check.lastSoundEntry(false);
        }
        if (state == SegmentSyncCheck.State.ORPHANED && segment.check.lastSoundEntry(true) < segment.lastSent) {
            LOG.warn(
                    "The node ended without syncing {}, and {} changes that were published from it. Every table is resynced.",
                    name,
                    segment.lastSent == UNKNOWN ? "may have lost" : "has lost");
            loss.noteLoss();
        }
        return state != SegmentSyncCheck.State.OPEN;
    }

    private void store(boolean isFinal) throws IOException {
        file.write(json -> {
            var list = json.putArray("segments");
            unsynced.forEach((name, segment) -> {
                ObjectNode entry =
                        list.addObject().put("format", name.version()).put("id", name.id());
                if (isFinal && segment.lastSent != UNKNOWN) {
                    entry.put("last_sent", segment.lastSent);
                }
            });
        });
    }

    @Override
    public void close() throws IOException {
        if (!unsynced.isEmpty()) {
            store(true);
        }
        for (UnsyncedSegment segment : unsynced.values()) {
            segment.check.close();
        }
    }
}
