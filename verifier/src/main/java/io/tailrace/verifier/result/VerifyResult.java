package io.tailrace.verifier.result;

import com.fasterxml.jackson.annotation.JsonValue;
import io.tailrace.core.tables.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How one table stands in one sink. The components' names are those of {@code verify --json}.
 *
 * @param sink null if no sink reads the table
 * @param note why the comparison is incomplete, or nothing
 * @param rows of the source that were compared
 * @param neverAtRest rows that kept changing, and were never seen to be equal
 * @param left what was still wrong at the end
 */
public record VerifyResult(
        String table,
        @Nullable String sink,
        Verdict verdict,
        String note,
        long rows,
        long neverAtRest,
        boolean resynced,
        WrongRows found,
        WrongRows left) {
    /** In the order in which one outweighs another: a difference is certain, and so outweighs what could not be told. */
    public enum Verdict {
        /** It is not meant to be compared. */
        SKIPPED,
        EQUAL,
        /** It differed, and is equal now. */
        REPAIRED,
        UNKNOWN,
        DIFFERENT;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param isRequired whether not comparing it leaves a question open */
    public static VerifyResult notCompared(TableName table, @Nullable String sink, String reason, boolean isRequired) {
        Verdict verdict = isRequired ? Verdict.UNKNOWN : Verdict.SKIPPED;
        return new VerifyResult(
                table.toString(), sink, verdict, reason, 0, 0, false, new WrongRows(0), new WrongRows(0));
    }

    /** {@code SKIPPED} if nothing was compared. */
    public static Verdict overall(List<VerifyResult> results) {
        return results.stream()
                .map(VerifyResult::verdict)
                .max(Comparator.naturalOrder())
                .orElse(Verdict.SKIPPED);
    }
}
