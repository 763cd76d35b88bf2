package io.tailrace.verifier.trace;

import static java.util.stream.Collectors.joining;

import io.tailrace.verifier.trace.RowTrace.Copy;
import io.tailrace.verifier.trace.RowTrace.State;
import io.tailrace.verifier.trace.RowTrace.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What the copies of a row come to: the first stage at which it goes wrong. */
public record TraceSummary(Verdict verdict, String text) {
    /**
     * @param isChanging whether the source's row changed while the copies were read
     * @param obstacle what holds the row topic back, if anything does
     */
    public static TraceSummary of(
            Copy source, Copy topic, List<Copy> sinks, boolean isChanging, Supplier<Optional<String>> obstacle) {
        List<Copy> all = Stream.concat(Stream.of(source, topic), sinks.stream()).toList();
        String wrong = names(sinks, State::isWrong);
        String unknown = names(all, State.UNKNOWN::equals);
        if (isChanging && (topic.state().isWrong() || !wrong.isEmpty())) {
            return new TraceSummary(
                    Verdict.UNKNOWN,
                    "The row is being written, so the differences may be changes on their way. Only verify can tell.");
        }
        if (topic.state().isWrong()) {
            return new TraceSummary(
                    Verdict.DIFFERENT,
                    "The row topic differs from " + source.name() + ". "
                            + obstacle.get()
                                    .map(cause -> "It is held back: " + cause)
                                    .orElse(
                                            "Unless a write is on its way, look at what is parked, and resync the table."));
        }
        if (!wrong.isEmpty()) {
            return new TraceSummary(
                    Verdict.DIFFERENT,
                    "The row is wrong in " + wrong
                            + (topic.state() == State.EQUAL ? ", and right in the row topic." : "."));
        }
        if (!unknown.isEmpty()) {
            return new TraceSummary(
                    Verdict.UNKNOWN, "No difference was found, but nothing is known of: " + unknown + ".");
        }
        return new TraceSummary(
                Verdict.EQUAL,
                source.values() == null
                        ? source.name() + " has no such row, and neither has any copy that was compared."
                        : "Every copy that was compared equals " + source.name() + ".");
    }

    private static String names(List<Copy> copies, Predicate<State> which) {
        return copies.stream()
                .filter(copy -> which.test(copy.state()))
                .map(Copy::name)
                .collect(joining(", "));
    }
}
