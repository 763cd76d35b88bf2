package io.tailrace.verifier.result;

import io.tailrace.core.tables.TableName;
import org.jspecify.annotations.Nullable;

/**
 * How one table stands in one sink. {@link VerifyReport} presents it.
 *
 * @param sink null if no sink reads the table
 * @param note why the comparison is not whole, or nothing
 * @param rows of the source that were compared
 * @param changing rows that kept changing, and were never seen right
 * @param left what was still wrong at the end
 */
public record VerifyResult(
        TableName table,
        @Nullable String sink,
        Verdict verdict,
        String note,
        long rows,
        long changing,
        WrongRows found,
        Repair repair,
        WrongRows left) {

    public enum Verdict {
        EQUAL,
        /** It differed, and is equal now. */
        REPAIRED,
        DIFFERENT,
        UNKNOWN,
        /** It is not meant to be compared. */
        SKIPPED
    }

    /** What was asked of the pipeline. */
    public enum Repair {
        NONE,
        ROWS,
        RESYNC
    }

    public static VerifyResult notCompared(TableName table, @Nullable String sink, String reason, boolean isOwed) {
        return new VerifyResult(
                table,
                sink,
                isOwed ? Verdict.UNKNOWN : Verdict.SKIPPED,
                reason,
                0,
                0,
                new WrongRows(0),
                Repair.NONE,
                new WrongRows(0));
    }

    boolean triedRepair() {
        return repair != Repair.NONE && found.total() > 0;
    }
}
