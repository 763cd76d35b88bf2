package io.tailrace.agent.commitlog.segment;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The file name of a commit log segment. Ids grow with time. */
public record SegmentName(int version, long id) implements Comparable<SegmentName> {
    /** A node counts its segments from the millisecond of its start, so two of its runs are further apart than this. */
    public static final long SAME_RUN_IDS = 1000;

    private static final Pattern NAME = Pattern.compile("CommitLog-([1-9]\\d{0,3})-([1-9]\\d{0,17})\\.log");

    /** Null for any other file. */
    public static @Nullable SegmentName parse(String fileName) {
        Matcher name = NAME.matcher(fileName);
        return name.matches() ? new SegmentName(Integer.parseInt(name.group(1)), Long.parseLong(name.group(2))) : null;
    }

    @Override
    public int compareTo(SegmentName other) {
        return id == other.id ? Integer.compare(version, other.version) : Long.compare(id, other.id);
    }

    public String indexName() {
        return "CommitLog-" + version + "-" + id + "_cdc.idx";
    }

    @Override
    public String toString() {
        return "CommitLog-" + version + "-" + id + ".log";
    }
}
