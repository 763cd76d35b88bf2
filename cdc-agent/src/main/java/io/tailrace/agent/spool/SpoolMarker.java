package io.tailrace.agent.spool;

import io.tailrace.agent.commitlog.LossRecorder;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.disk.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that exists while the spool holds segments, so that the next agent notices a spool that was lost or moved. */
public final class SpoolMarker {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolMarker.class);

    private final Path file;
    private final SegmentFolders folders;
    private boolean exists;

    public SpoolMarker(Path stateDir, SegmentFolders folders, LossRecorder loss) throws IOException {
        this.file = stateDir.resolve("holds-spool");
        this.folders = folders;
        this.exists = Files.exists(file);
        if (exists && !folders.hasSpooled()) {
            LOG.warn("The spool's unread segments are not in {}, so every table is resynced", folders.spool());
            loss.noteLoss();
        }
    }

    synchronized void update() throws IOException {
        boolean hasSpooled = folders.hasSpooled();
        if (hasSpooled && !exists) {
            DurableFiles.replace(file, ByteBuffer.allocate(0));
        } else if (exists && !hasSpooled) {
            Files.deleteIfExists(file);
        }
        exists = hasSpooled;
    }
}
