package io.tailrace.verifier.trace;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.tailrace.admin.status.ColumnInfo;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row, wherever it is. The components' names are those of {@code trace --json}. Each value is JSON in a string, so that no
 * reader rounds a number.
 *
 * @param summary why the row is as it is, in sentences
 * @param copies the source's, the row topic's, and then each sink's
 * @param changes the latest write first
 * @param isSearchComplete false if time ran out before the topics' oldest events were reached
 * @param notes what could not be seen, and why
 */
public record RowTrace(
        String table,
        Verdict verdict,
        String summary,
        List<ColumnInfo> columns,
        List<Copy> copies,
        List<Write> changes,
        @JsonProperty("search_complete") boolean isSearchComplete,
        List<String> notes) {

    public enum Verdict {
        EQUAL,
        DIFFERENT,
        UNKNOWN;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public enum State {
        /** The others are compared with it. */
        REFERENCE,
        EQUAL,
        DIFFERENT,
        MISSING,
        EXTRA,
        UNKNOWN,
        /** It is not meant to equal the source. */
        SKIPPED;

        public boolean isWrong() {
            return this == DIFFERENT || this == MISSING || this == EXTRA;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param values by column; null if there is no row, or it could not be read. A column that the copy leaves out, or whose value
     *     it cannot tell, has no entry
     */
    public record Copy(
            String name, State state, @Nullable Map<String, String> values, List<String> differing, String note) {
        public static Copy unknown(String name, String why) {
            return new Copy(name, State.UNKNOWN, null, List.of(), why);
        }

        public Copy withNote(String more) {
            return new Copy(name, state, values, differing, (note + " " + more).strip());
        }
    }

    /**
     * One change, with every node that published it.
     *
     * @param writtenAt its write timestamp, taken for microseconds
     * @param timestamp the same as it is, in a string
     * @param publishedAt when the first node published it
     * @param kind insert, update, snapshot, delete, range delete or partition delete
     * @param cells what it does to each column, such as {@code = 5} or {@code adds ["a"]}
     */
    public record Write(
            String writtenAt,
            String timestamp,
            String publishedAt,
            String kind,
            Map<String, String> cells,
            List<Publisher> nodes) {}

    /** @param address null if no agent reports one for that host id */
    public record Publisher(String id, @Nullable String address) {}
}
