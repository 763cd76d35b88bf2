package io.tailrace.agent.spool;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import io.tailrace.agent.commitlog.LossRecorder;
import io.tailrace.agent.commitlog.segment.SegmentFile;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentHeader;
import io.tailrace.agent.commitlog.segment.SegmentIndex;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.commitlog.segment.SyncMarkers;
import io.tailrace.agent.config.SpoolSettings;
import io.tailrace.agent.disk.DurableFiles;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.metrics.FolderSize;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Keeps {@code cdc_raw} under half of its limit, at which Cassandra would refuse writes, by moving finished segments
 * to a folder that Cassandra does not count. The tailer reads them there.
 */
public final class Spool {
    private static final String DRAFT = "moving.tmp";

    /** The gravest thing that a pass had to do, from least to most. */
    public enum Outcome {
        IDLE,
        DISCARDED,
        MOVED,
        HELD,
        DROPPED
    }

    /** Which of the segments that are finished by now must be kept. */
    public enum Retention {
        ALL,
        /** None, and a resync takes their place. */
        RESYNC,
        NONE
    }

    /** Its answers can change from one pass to the next. */
    @FunctionalInterface
    public interface Policy extends LossRecorder {

        default Retention now() {
            return Retention.ALL;
        }

        /** Whether a full spool drops segments, whatever its settings say. */
        default boolean yieldsToStreams() {
            return false;
        }
    }

    private final Path cdcRaw;
    private final Path folder;
    private final SpoolSettings settings;
    private final Policy policy;

    public Spool(SpoolSettings settings, Policy policy) {
        this.cdcRaw = settings.folders().cdcRaw();
        this.folder = settings.folders().spool();
        this.settings = settings;
        this.policy = policy;
    }

    /** One pass. One thread at a time may call it, while another reads and deletes segments. */
    public Outcome relieve() throws IOException {
        if (policy.now() != Retention.ALL) {
            return discard();
        }
        long excess = FolderSize.of(cdcRaw) - settings.cdcBytes() / 2;
        // Asked from a quarter on, since the first answer comes late.
        boolean drops = settings.drops() || (excess > -settings.cdcBytes() / 4 && policy.yieldsToStreams());
        if (excess <= 0) {
            return Outcome.IDLE;
        }
        Outcome outcome = Outcome.IDLE;
        Deque<SegmentName> spooled = new ArrayDeque<>(SegmentFolders.segmentsIn(folder));
        List<SegmentName> all = SegmentFolders.segmentsIn(cdcRaw);
        long last = lastFinished(all);

        for (SegmentName name : all) {
            if (name.id() > last || excess <= 0) {
                break;
            }
            long size = cdcRaw.resolve(name.toString()).toFile().length();
            boolean isIndexed = Files.exists(cdcRaw.resolve(name.indexName()));
            if (isIndexed && outcome != Outcome.HELD) {
                Outcome step = moveOrDrop(name, size, spooled, drops);
                outcome = step.compareTo(outcome) > 0 ? step : outcome;
                excess -= step == Outcome.HELD ? 0 : size;
            } else if (!isIndexed && last - name.id() < SegmentName.SAME_RUN_IDS) {
                // It has no CDC data, and yet Cassandra counts it until its tables are flushed. One that a crash
                // left may have some, and gets its index in the replay.
                SegmentFolders.delete(cdcRaw, name);
                excess -= size;
            }
        }
        return outcome;
    }

    private Outcome discard() throws IOException {
        List<SegmentName> all = SegmentFolders.segmentsIn(cdcRaw);
        long last = lastFinished(all);
        // Asked again, since the answer holds only for what was finished before it.
        Retention retention = policy.now();
        for (SegmentName name : all) {
            if (retention != Retention.ALL && name.id() <= last) {
                if (retention == Retention.RESYNC) {
                    policy.noteLoss();
                }
                SegmentFolders.delete(cdcRaw, name);
            }
        }
        return Outcome.DISCARDED;
    }

    private Outcome moveOrDrop(SegmentName name, long size, Deque<SegmentName> spooled, boolean drops)
            throws IOException {
        Outcome outcome = Outcome.MOVED;
        while (drops && !hasRoom(size) && !spooled.isEmpty()) {
            outcome = drop(folder, spooled.remove());
        }
        if (!hasRoom(size)) {
            return drops ? drop(cdcRaw, name) : Outcome.HELD;
        }
        move(name);
        spooled.add(name);
        return outcome;
    }

    /**
     * Cassandra syncs segments in order, and gives one its index, if it has CDC data, when it closes it at the latest. So
     * all are whole up to the newest that is completed, and up to the second before the newest that has been synced.
     */
    private long lastFinished(List<SegmentName> all) throws IOException {
        long last = 0;
        for (int i = all.size() - 1; i >= 0 && all.get(i).id() > last; i--) {
            SegmentName name = all.get(i);
            if (SegmentIndex.NONE.reread(cdcRaw.resolve(name.indexName())).completed()) {
                last = name.id();
            } else if (hasSection(name)) {
                last = Math.max(last, name.id() - 2);
            }
        }
        return last;
    }

    private boolean hasSection(SegmentName name) throws IOException {
        try (SegmentFile file = new SegmentFile(cdcRaw.resolve(name.toString()), ByteBuffer.allocate(0))) {
            SegmentHeader header = SegmentHeader.read(file, name);
            return header != null && new SyncMarkers(file, name.id()).next(header.length(), file.size()) > 0;
        } catch (NoSuchFileException | SetupException e) {
            // It has gone, or the tailer says what is wrong with it.
            return false;
        }
    }

    /** The disk may be Cassandra's too, so as much stays free as its commit log takes by default. */
    private boolean hasRoom(long size) throws IOException {
        FileStore disk = Files.getFileStore(folder);
        long reserve = Math.min(2 * settings.cdcBytes(), disk.getTotalSpace() / 4);
        return FolderSize.of(folder) + size <= settings.spoolBytes() && disk.getUsableSpace() - size >= reserve;
    }

    private Outcome drop(Path from, SegmentName name) throws IOException {
        policy.noteLoss();
        SegmentFolders.delete(from, name);
        return Outcome.DROPPED;
    }

    private void move(SegmentName name) throws IOException {
        try {
            Files.copy(cdcRaw.resolve(name.indexName()), folder.resolve(name.indexName()), REPLACE_EXISTING);
            transfer(cdcRaw.resolve(name.toString()), folder.resolve(name.toString()));
            SegmentFolders.delete(cdcRaw, name);
        } catch (NoSuchFileException e) {
            // It was published meanwhile.
            Files.deleteIfExists(folder.resolve(name.indexName()));
        } finally {
            Files.deleteIfExists(folder.resolve(DRAFT));
        }
    }

    private void transfer(Path from, Path to) throws IOException {
        try {
            Files.move(from, to, ATOMIC_MOVE);
        } catch (AtomicMoveNotSupportedException anotherDisk) {
            Path draft = Files.copy(from, folder.resolve(DRAFT), REPLACE_EXISTING);
            DurableFiles.force(draft);
            Files.move(draft, to, ATOMIC_MOVE);
        }
        DurableFiles.force(folder);
    }
}
