package io.tailrace.sandbox.layout;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** A kind of process in a sandbox. Every part comes after those that it waits for. */
public enum Part {
    CASSANDRA,
    KAFKA,
    REGISTRY,
    POSTGRES,
    ELASTICSEARCH,
    /** For tests. It runs only when it is asked for, and no sink is registered for it. */
    OPENSEARCH,
    REDIS,
    /** No process, but a folder with a sink that writes to it. Its commits cost CPU, so it is there only when it is asked for. */
    ICEBERG,
    AGENT,
    RECONCILER,
    /** A Connect worker that runs a sink for each of the sandbox's targets. */
    CONNECT,
    /** The web console. It is there only when it is asked for, as {@code sandbox up} does. */
    CONSOLE;

    public static Set<Part> defaults() {
        return EnumSet.complementOf(EnumSet.of(OPENSEARCH, ICEBERG, CONSOLE));
    }

    public Set<Part> needs() {
        return switch (this) {
            case AGENT -> Set.of(CASSANDRA, KAFKA, REGISTRY);
            case RECONCILER, CONNECT, CONSOLE -> Set.of(KAFKA, REGISTRY);
            default -> Set.of();
        };
    }

    /** What must be ready first, if the sandbox has it. A sink checks its target when it is registered. */
    public Set<Part> waitsFor() {
        return this == CONNECT ? EnumSet.range(KAFKA, REDIS) : needs();
    }

    boolean isOnEachNode() {
        return this == CASSANDRA || this == AGENT;
    }

    public String processName() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String processName(int node) {
        return processName() + "-" + node;
    }
}
