package io.tailrace.admin.doctor;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One thing that is wrong, and what to do about it. */
public record Finding(Level level, String problem, String remedy) {
    private static final Pattern LAST_SENTENCE = Pattern.compile("(.*\\.) ([A-Z].*)", Pattern.DOTALL);

    /** From least to most severe. */
    public enum Level {
        OK,
        /** As it should be, and good to know. */
        NOTE,
        /** The check could not be made. */
        SKIPPED,
        /** Changes flow, but less safely or quickly than they could. */
        WARNING,
        /** Changes do not flow, or a sink is or will be wrong. */
        ERROR;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Finding error(String problem, String remedy) {
        return new Finding(Level.ERROR, problem, remedy);
    }

    /** From the message of a {@code TailraceException}, which ends with its remedy. */
    static Finding error(String message) {
        Matcher parts = LAST_SENTENCE.matcher(message);
        return parts.matches() ? error(parts.group(1), parts.group(2)) : error(message, "Fix that, and check again.");
    }

    /** A trace may quote a row or a password, so it stays in Connect. */
    static Finding failedConnector(String name) {
        return error(
                name + " has failed.",
                "Read the cause at /connectors/" + name + "/status, fix it, and POST to /connectors/" + name
                        + "/restart?includeTasks=true&onlyFailed=true.");
    }

    static Finding cdcDisabled(String node) {
        return error(
                node + " runs with cdc_enabled: false.", "Set it to true in cassandra.yaml, and restart the node.");
    }

    static Finding warning(String problem, String remedy) {
        return new Finding(Level.WARNING, problem, remedy);
    }

    static Finding skipped(String why, String remedy) {
        return new Finding(Level.SKIPPED, why, remedy);
    }
}
