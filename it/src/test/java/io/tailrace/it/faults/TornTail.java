package io.tailrace.it.faults;

import io.tailrace.it.faults.Fault.Strike;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A power failure: a node and its agent die, and the log's last pages never reach the disk, from the middle of an entry on.
 * The agent dies a little sooner, since what it has read ahead of a power failure is a documented exception.
 */
record TornTail(Processes processes, Workload workload) {
    /** Past a section's marker, its first entry's size and that size's checksum. */
    private static final int INTO_THE_ENTRY = 20;

    /** @param markers where each section starts, and last where the next will */
    private record Segment(Path file, List<Integer> markers) {
        int tail() {
            return markers.get(markers.size() - 1);
        }
    }

    Fault on(int number) {
        String node = "cassandra-" + number;
        String agent = "agent-" + number;
        Strike strike = () -> {
            processes.kill(agent);
            // The node may unlink a segment while it is listed.
            Segment read = Patience.get("a segment of " + node, () -> newest(number));
            Segment written;
            int section;
            while (true) {
                workload.await(Workload.PER_SECOND);
                processes.pause(node);
                written = newest(number);
                section = firstUnsafe(written, written.file().equals(read.file()) ? read.tail() : 0);
                if (section < written.tail()) {
                    break;
                }
                processes.resume(node);
            }
            processes.kill(node);
            byte[] bytes = Files.readAllBytes(written.file());
            Arrays.fill(bytes, section + INTO_THE_ENTRY, bytes.length, (byte) 0);
            // In place, since the commit log directory has another link to it.
            Files.write(written.file(), bytes, StandardOpenOption.WRITE);
            Log log = Log.fromNow(agent);
            processes.start(node);
            processes.start(agent);
            log.await("the commit log is damaged");
            log.await("a resync begins");
            return "its agent reported the loss of " + (written.tail() - section) + " bytes, and began a resync";
        };
        return Fault.on(node, strike, agent);
    }

    /** The first section that is neither read nor flushed. Until the segment has an index, none is chosen. */
    private static int firstUnsafe(Segment segment, int read) throws IOException {
        Path index = Path.of(segment.file().toString().replaceFirst("[.]log$", "_cdc.idx"));
        int flushed = Files.exists(index)
                ? Files.readString(index)
                        .lines()
                        .findFirst()
                        .map(Integer::valueOf)
                        .orElse(Integer.MAX_VALUE)
                : Integer.MAX_VALUE;
        return segment.markers().stream()
                .filter(marker -> marker >= Math.max(read, flushed))
                .findFirst()
                .orElse(segment.tail());
    }

    /** The last segment that holds a section, which is the only one whose tail Cassandra forgives. */
    private static Segment newest(int node) throws IOException {
        List<Path> files = Disks.cdcRaw(node, ".log");
        for (int i = files.size() - 1; i >= 0; i--) {
            List<Integer> markers = markers(ByteBuffer.wrap(Files.readAllBytes(files.get(i))));
            if (markers.size() > 1) {
                return new Segment(files.get(i), markers);
            }
        }
        throw new IOException("Node " + node + " has no segment with data");
    }

    /** The header is a version, an id, parameters after their length, and a checksum. Each marker points to the next. */
    private static List<Integer> markers(ByteBuffer segment) {
        List<Integer> markers = new ArrayList<>();
        int parameters = Integer.BYTES + Long.BYTES;
        if (segment.limit() > parameters) {
            int at = parameters + Short.BYTES + segment.getShort(parameters) + Integer.BYTES;
            while (at != 0) {
                markers.add(at);
                at = at + Long.BYTES <= segment.limit() ? segment.getInt(at) : 0;
            }
        }
        return markers;
    }
}
