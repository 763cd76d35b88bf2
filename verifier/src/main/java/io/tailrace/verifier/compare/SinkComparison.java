package io.tailrace.verifier.compare;

import com.fasterxml.jackson.databind.node.TextNode;
import io.tailrace.core.tables.TableName;
import io.tailrace.sink.common.spi.TargetReader;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.verifier.result.Difference;
import io.tailrace.verifier.result.VerifyResult;
import io.tailrace.verifier.result.VerifyResult.Verdict;
import io.tailrace.verifier.result.WrongRows;
import io.tailrace.verifier.sinks.SinkEvents;
import io.tailrace.verifier.sinks.VerifiedSink;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** What one scan has learnt of one table in one sink. */
public final class SinkComparison {
    private final VerifiedSink sink;
    private final SinkEvents form;
    private final WrongRows found;
    /** Those of {@link #found} that are still wrong. */
    private final WrongRows left;

    private long rows;
    private long changing;
    private boolean needsResync;
    private @Nullable String failure;

    public SinkComparison(VerifiedSink sink, SinkEvents form, int shown) {
        this.sink = sink;
        this.form = form;
        this.found = new WrongRows(shown);
        this.left = new WrongRows(shown);
    }

    VerifiedSink sink() {
        return sink;
    }

    /** The source's rows as this sink gets them. */
    SinkEvents form() {
        return form;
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
        } catch (ConnectException | TargetUnavailableException e) {
            giveUp(String.valueOf(e.getMessage()));
        }
    }

    public void giveUp(String reason) {
        if (failure == null) {
            failure = reason;
        }
    }

    void compared(int count) {
        rows += count;
    }

    public void countChanging() {
        changing++;
    }

    WrongRows found() {
        return found;
    }

    WrongRows left() {
        return left;
    }

    /** Something among the table's rows that the sink cannot have written. */
    void stray(String address) {
        String note = "No row has that address, so no event can reach it. Delete it in the sink.";
        Difference extra = new Difference(Difference.Kind.EXTRA, List.of(), note);
        found.add(() -> new TextNode(address).toString(), extra);
        left.add(() -> new TextNode(address).toString(), extra);
    }

    void askForResync() {
        needsResync = true;
    }

    public boolean needsResync() {
        return needsResync;
    }

    /** @param last this, or the comparison that followed a resync */
    public VerifyResult result(TableName table, SinkComparison last) {
        Verdict verdict = last.left.total() > 0
                ? Verdict.DIFFERENT
                : !last.isOpen() || last.changing > 0
                        ? Verdict.UNKNOWN
                        : found.total() > 0 ? Verdict.REPAIRED : Verdict.EQUAL;
        String note = sink.keepsRows() ? "Extra rows were not looked for, since truncate.enabled is false." : "";
        if (last.changing > 0) {
            note =
                    "Those rows keep changing, and the sink was never seen to hold what the source had. They may be wrong.";
        }
        return new VerifyResult(
                table.toString(),
                sink.name(),
                verdict,
                Objects.requireNonNullElse(last.failure, note),
                last.rows,
                last.changing,
                !last.equals(this),
                found,
                last.left);
    }
}
