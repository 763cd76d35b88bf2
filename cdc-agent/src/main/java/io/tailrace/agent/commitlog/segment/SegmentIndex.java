package io.tailrace.agent.commitlog.segment;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a {@code _cdc.idx} file says.
 *
 * @param synced how many bytes are on disk, counted before compression; after a replay, the length of the file
 * @param completed whether Cassandra will write no more to the segment
 */
public record SegmentIndex(long synced, boolean completed) {
    public static final SegmentIndex NONE = new SegmentIndex(0, false);
    private static final Pattern CONTENT = Pattern.compile("(\\d{1,10})(\\s+COMPLETED)?\\s*");

    /** The later of this and the file, which is missing at first and empty while Cassandra rewrites it. */
    public SegmentIndex reread(Path file) throws IOException {
        if (completed || !Files.exists(file)) {
            return this;
        }
        try {
            Matcher content = CONTENT.matcher(Files.readString(file, StandardCharsets.ISO_8859_1));
            if (!content.matches()) {
                return this;
            }
            long offset = Long.parseLong(content.group(1));
            boolean last = content.group(2) != null;
            return new SegmentIndex(last ? offset : Math.max(synced, offset), last);
        } catch (NoSuchFileException e) {
            return this;
        }
    }
}
