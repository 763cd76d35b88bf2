package io.tailrace.oracle.script;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** One thing that a CQL file asks for. */
public sealed interface Step {
    /** Where it starts in its file, counted from 1. */
    int line();

    /**
     * A statement, or a whole batch, without its closing semicolon.
     *
     * @param remarks the comment lines above it
     */
    record Statement(int line, String cql, List<String> remarks) implements Step {
        private static final Set<String> SCHEMA_CHANGES = Set.of("CREATE", "ALTER", "DROP");
        private static final Set<String> ROW_CHANGES = Set.of("INSERT", "UPDATE", "DELETE", "BEGIN", "TRUNCATE");

        public boolean changesSchema() {
            return SCHEMA_CHANGES.contains(verb());
        }

        public boolean writes() {
            return ROW_CHANGES.contains(verb());
        }

        /** Dropping a column or a table changes rows too. */
        public boolean mayChangeRows() {
            return writes() || (changesSchema() && cql.toUpperCase(Locale.ROOT).contains("DROP"));
        }

        private String verb() {
            return cql.split("\\W", 2)[0].toUpperCase(Locale.ROOT);
        }
    }

    /** {@code -- check}: the sink must come to equal the source here. */
    record Check(int line) implements Step {}

    /** {@code -- sleep N}: lets N seconds pass, for a TTL to run out. */
    record Sleep(int line, Duration duration) implements Step {
        public void pass() {
            try {
                Thread.sleep(duration.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("Interrupted at line " + line, e);
            }
        }
    }
}
