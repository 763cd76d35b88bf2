package io.tailrace.agent;

import io.tailrace.agent.disk.Durable;
import io.tailrace.agent.segment.SegmentFolders;
import io.tailrace.agent.segment.Spool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that exists while the spool holds segments, so that the next agent notices a spool that was lost or moved. */
final class SpoolMark {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolMark.class);

    private final Path file;
    private final SegmentFolders folders;
    private boolean exists;

    SpoolMark(Path stateDir, SegmentFolders folders, Spool.Loss loss) throws IOException {
        this.file = stateDir.resolve("holds-spool");
        this.folders = folders;
        this.exists = Files.exists(file);
        if (exists && !folders.hasSpooled()) {
            LOG.warn("The spool's unread segments are not in {}, so every table is resynced", folders.spool());
            loss.note();
        }
    }

    synchronized void update() throws IOException {
        boolean hasSpooled = folders.hasSpooled();
        if (hasSpooled && !exists) {
            Durable.replace(file, ByteBuffer.allocate(0));
        } else if (exists && !hasSpooled) {
            Files.deleteIfExists(file);
        }
        exists = hasSpooled;
    }
}
