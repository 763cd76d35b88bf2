package io.tailrace.it;

import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Part;
import java.nio.file.Path;
import java.util.Locale;

/**
 * A release of Cassandra, and how it writes its files.
 *
 * @param storage {@code storage_compatibility_mode}; empty before 5.0
 * @param writing {@code mmap}, {@code direct} or a compressor's name
 */
record NodeMode(String release, String storage, String sync, String writing) {
    /** The property that names a JDK 11, and has the build fetch the older servers. */
    static final String JAVA_11 = "versions.java11";

    boolean isOlder() {
        return release.startsWith("4");
    }

    boolean isCompressed() {
        return !writing.equals("mmap") && !writing.equals("direct");
    }

    int segmentVersion() {
        return isOlder() || storage.equals("CASSANDRA_4") ? 7 : 8;
    }

    String sstablePrefix() {
        return segmentVersion() == 7 ? "nb" : isBti() ? "da" : "oa";
    }

    private boolean isBti() {
        return storage.equals("NONE") && isCompressed();
    }

    String keyspace() {
        return toString().replaceAll("\\W+", "_").toLowerCase(Locale.ROOT);
    }

    /** Segments are small and syncs frequent, so that a short test sees several of each. */
    SandboxOptions applyTo(SandboxOptions options) {
        options.withoutSettings(Part.CASSANDRA)
                .cassandraServer(
                        isOlder() ? "cassandra-" + release : "cassandra",
                        Path.of(System.getProperty(isOlder() ? JAVA_11 : "java.home")))
                .setting(Part.CASSANDRA, "commitlog_sync", sync);
        set(options, "commitlog_segment_size", 1, "mb", "MiB");
        if (sync.equals("periodic")) {
            set(options, "commitlog_sync_period", 500, "ms", "ms");
        } else if (sync.equals("group")) {
            set(options, "commitlog_sync_group_window", 15, "ms", "ms");
        }
        if (isCompressed()) {
            options.setting(Part.CASSANDRA, "commitlog_compression", "[{class_name: " + writing + "Compressor}]");
        } else if (!isOlder()) {
            options.setting(Part.CASSANDRA, "commitlog_disk_access_mode", writing);
        }
        if (!isOlder()) {
            options.setting(Part.CASSANDRA, "storage_compatibility_mode", storage)
                    .setting(Part.CASSANDRA, "sstable", "{selected_format: " + (isBti() ? "bti" : "big") + "}");
        }
        return options;
    }

    private void set(SandboxOptions options, String name, int value, String unitInName, String unitInValue) {
        if (release.equals("4.0")) {
            options.setting(Part.CASSANDRA, name + "_in_" + unitInName, Integer.toString(value));
        } else {
            options.setting(Part.CASSANDRA, name, value + unitInValue);
        }
    }

    @Override
    public String toString() {
        return String.join(" ", "v" + release, storage, sync, writing).replace("  ", " ");
    }
}
