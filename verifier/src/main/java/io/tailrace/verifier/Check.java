package io.tailrace.verifier;

import com.fasterxml.jackson.databind.node.TextNode;
import io.tailrace.core.tables.TableName;
import io.tailrace.sink.common.TargetReader;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** What one pass has learnt of one table in one sink. */
final class Check {
    private final Sink sink;
    private final Findings found;
    /** Those of {@link #found} that are still wrong. */
    private final Findings left;

    private long rows;
    private long changing;
    private boolean needsResync;
    private @Nullable String failure;

    Check(Sink sink, int shown) {
        this.sink = sink;
        this.found = new Findings(shown);
        this.left = new Findings(shown);
    }

    Sink sink() {
        return sink;
    }

    boolean isOpen() {
        return failure == null;
    }

    /** Does nothing once the check has been given up, which it is when the sink fails. */
    void read(Consumer<TargetReader> work) {
        try {
            if (isOpen()) {
                work.accept(Objects.requireNonNull(sink.reader()));
            }
        } catch (ConnectException e) {
            giveUp(String.valueOf(e.getMessage()));
        }
    }

    void giveUp(String reason) {
        if (failure == null) {
            failure = reason;
        }
    }

    void compared(int count) {
        rows += count;
    }

    void countChanging() {
        changing++;
    }

    Findings found() {
        return found;
    }

    Findings left() {
        return left;
    }

    /** Something among the table's rows that the sink cannot have written. */
    void stray(String address) {
        Difference extra = new Difference(
                Difference.Kind.EXTRA,
                List.of(),
                "No row has that address, so no event can reach it. Delete it in the sink.");
        found.add(() -> new TextNode(address).toString(), extra);
        left.add(() -> new TextNode(address).toString(), extra);
    }

    void askForResync() {
        needsResync = true;
    }

    boolean needsResync() {
        return needsResync;
    }

    Result result(TableName table, boolean repairs) {
        return result(table, repairs ? Result.Repair.ROWS : Result.Repair.NONE, this);
    }

    Result resultAfterResync(TableName table, Check again) {
        return result(table, Result.Repair.RESYNC, again);
    }

    private Result result(TableName table, Result.Repair repair, Check last) {
        Result.Verdict verdict = last.left.total() > 0
                ? Result.Verdict.DIFFERENT
                : !last.isOpen() || last.changing > 0
                        ? Result.Verdict.UNKNOWN
                        : found.total() > 0 ? Result.Verdict.REPAIRED : Result.Verdict.EQUAL;
        String note = sink.keepsRows() ? "Extra rows were not looked for, since truncate.enabled is false." : "";
        if (last.changing > 0) {
            note =
                    "Those rows keep changing, and the sink was never seen to hold what the source had. They may be wrong.";
        }
        return new Result(
                table,
                sink.name(),
                verdict,
                Objects.requireNonNullElse(last.failure, note),
                last.rows,
                last.changing,
                found,
                repair,
                last.left);
    }
}
