package io.tailrace.agent.commitlog.segment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tailrace.core.bytes.ByteString;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Keeps all that a tailer hands over. */
public final class Recorder implements EntryHandler {
    public final List<byte[]> mutations = new ArrayList<>();
    public final List<String> damage = new ArrayList<>();
    public final Set<SegmentName> segments = new HashSet<>();

    @Override
    public void beforeEntries() {}

    @Override
    public void mutation(SegmentName segment, long position, ByteBuffer body) {
        segments.add(segment);
        mutations.add(ByteString.read(body, body.remaining()).array());
    }

    @Override
    public void damage(SegmentName segment, long position, String problem, ByteBuffer bytes) {
        damage.add(problem);
    }

    public List<String> texts() {
        return mutations.stream().map(body -> new String(body, ISO_8859_1)).toList();
    }
}
