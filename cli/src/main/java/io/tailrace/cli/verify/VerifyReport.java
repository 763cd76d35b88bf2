package io.tailrace.cli.verify;

import io.tailrace.admin.status.Units;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.verifier.VerifyOptions;
import io.tailrace.verifier.result.Difference;
import io.tailrace.verifier.result.VerifyResult;
import io.tailrace.verifier.result.VerifyResult.Verdict;
import io.tailrace.verifier.result.WrongRows;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Prints results: as lines while they come, or as one JSON document at the end. It names keys, and no other values. */
final class VerifyReport {
    record Document(Verdict verdict, double samplePercent, List<VerifyResult> results) {}

    private final PrintWriter out;
    private final boolean asJson;
    private final VerifyOptions options;
    private final List<VerifyResult> results = new ArrayList<>();

    VerifyReport(PrintWriter out, boolean asJson, VerifyOptions options) {
        this.out = out;
        this.asJson = asJson;
        this.options = options;
    }

    void add(VerifyResult result) {
        results.add(result);
        if (!asJson) {
            print(result);
        }
    }

    /** Returns the exit status. */
    int finish() {
        Verdict overall = VerifyResult.overall(results);
        Verdict verdict =
                overall == Verdict.REPAIRED ? Verdict.EQUAL : overall == Verdict.SKIPPED ? Verdict.UNKNOWN : overall;
        Document document = new Document(verdict, options.share() * 100, results);
        out.println(asJson ? StandardOutput.json(document) : conclusion(overall));
        return List.of(Verdict.EQUAL, Verdict.DIFFERENT, Verdict.UNKNOWN).indexOf(verdict);
    }

    private String conclusion(Verdict overall) {
        String end = options.share() < 1 ? ", as far as the sample goes." : ".";
        return switch (overall) {
            case SKIPPED -> "Could not tell: nothing was compared.";
            case EQUAL -> "Equal" + end;
            case REPAIRED -> "Equal after the repair" + end;
            case UNKNOWN -> "Could not tell.";
            case DIFFERENT ->
                options.repair()
                        ? "Different, also after the repair."
                        : "Different. To fix it, run this again with --repair.";
        };
    }

    private void print(VerifyResult result) {
        boolean hasFound = result.found().total() > 0;
        boolean wasCompared = result.rows() > 0 || result.verdict() == Verdict.EQUAL || hasFound;
        out.println(result.table() + (result.sink() == null ? "" : " in " + result.sink()) + ": " + result.verdict()
                + (wasCompared ? ", " + Units.count(result.rows(), "row") + " compared" : "")
                + (result.neverAtRest() > 0 ? ", " + Units.count(result.neverAtRest(), "row") + " never at rest" : ""));
        if (!result.note().isEmpty()) {
            out.println("  " + result.note());
        }
        print("Found", result.found());
        if (result.resynced()) {
            out.println("  The reconciler's own rows differed from the source's, so the table was resynced.");
        }
        if (options.repair() && hasFound) {
            print("Still wrong", result.left());
        }
    }

    private void print(String heading, WrongRows wrong) {
        if (wrong.total() == 0) {
            return;
        }
        out.println(wrong.counts().entrySet().stream()
                .map(count -> String.format(Locale.ROOT, "%,d %s", count.getValue(), count.getKey()))
                .collect(Collectors.joining(", ", "  " + heading + ": ", "")));
        for (WrongRows.Row row : wrong.first()) {
            Difference difference = row.difference();
            out.println(String.format("    %-9s %s", difference.kind(), row.key())
                    + (difference.columns().isEmpty() ? "" : " in " + String.join(", ", difference.columns()))
                    + (difference.note().isEmpty() ? "" : "  " + difference.note()));
        }
        long more = wrong.total() - wrong.first().size();
        if (more > 0) {
            out.printf(Locale.ROOT, "    %,d more: see --show%n", more);
        }
    }
}
