package io.tailrace.pipeline.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * What a sink says of one partition of a row topic. It is the metadata of the offset that Connect commits, so a sink needs no
 * Kafka client to tell it, and a reader needs no login to the target. It holds no row's values.
 *
 * @param setAside how many rows the target could not hold, now
 * @param setAsideReason why, for one of them; empty if there is none
 * @param blocked why the table waits; empty if it does not
 * @param replaying why the topic is being read again; empty if it is not
 * @param watermark that of the whole table in the target, in milliseconds, and 0 while it has none. Only the note of the first
 *     partition tells it, and only from a sink that can read the watermark topic. Otherwise it is {@link #UNTOLD}
 * @param commitInterval for how many milliseconds the sink gathers events before its target shows them; 0 if it writes at once
 */
public record SinkNote(
        long setAside,
        String setAsideReason,
        String blocked,
        String replaying,
        @JsonIgnore long watermark,
        @JsonIgnore long commitInterval) {
    public static final long UNTOLD = -1;

    public static final SinkNote NONE = new SinkNote(0, "", "", "");

    /** A broker takes 4,096 characters of metadata by default, and JSON may need two for one. */
    private static final int TEXT_CHARACTERS = 600;

    public SinkNote {
        setAsideReason = shorten(setAsideReason);
        blocked = shorten(blocked);
        replaying = shorten(replaying);
    }

    public SinkNote(long setAside, String setAsideReason, String blocked, String replaying) {
        this(setAside, setAsideReason, blocked, replaying, UNTOLD);
    }

    public SinkNote(long setAside, String setAsideReason, String blocked, String replaying, long watermark) {
        this(setAside, setAsideReason, blocked, replaying, watermark, 0);
    }

    public SinkNote withWatermark(long time) {
        return new SinkNote(setAside, setAsideReason, blocked, replaying, time, commitInterval);
    }

    public SinkNote withCommitInterval(long millis) {
        return new SinkNote(setAside, setAsideReason, blocked, replaying, watermark, millis);
    }

    /** Other people's consumers keep metadata of their own, which counts as no note. */
    public static SinkNote parse(String metadata) {
        try {
            JsonNode json = VersionedJson.parse(metadata.getBytes(UTF_8), "sink's note");
            return new SinkNote(
                    json.path("set_aside").asLong(),
                    json.path("set_aside_reason").asText(),
                    json.path("blocked").asText(),
                    json.path("replaying").asText(),
                    json.path("watermark_ms").asLong(UNTOLD),
                    json.path("commit_interval_ms").asLong());
        } catch (IllegalArgumentException e) {
            return NONE;
        }
    }

    /** Never empty: after a rebalance Connect takes the last metadata to be that, and would not commit over an old note. */
    public String toMetadata() {
        ObjectNode json = VersionedJson.object();
        if (!withWatermark(UNTOLD).withCommitInterval(0).equals(NONE)) {
            json.put("set_aside", setAside)
                    .put("set_aside_reason", setAsideReason)
                    .put("blocked", blocked)
                    .put("replaying", replaying);
        }
        if (commitInterval > 0) {
            json.put("commit_interval_ms", commitInterval);
        }
        return (watermark == UNTOLD ? json : json.put("watermark_ms", watermark)).toString();
    }

    private static String shorten(String text) {
        String line = text.replaceAll("\\p{Cntrl}+", " ");
        return line.length() > TEXT_CHARACTERS ? line.substring(0, TEXT_CHARACTERS - 3) + "..." : line;
    }
}
