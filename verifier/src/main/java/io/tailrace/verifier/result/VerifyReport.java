package io.tailrace.verifier.result;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.tailrace.verifier.result.VerifyResult.Verdict;
import java.io.PrintWriter;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints results: as lines while they come, or as one JSON document at the end. It names keys, and no other values. */
public final class VerifyReport {
    public static final int EQUAL = 0;
    public static final int DIFFERENT = 1;
    public static final int UNKNOWN = 2;

    private static final int JSON_VERSION = 1;

    private final PrintWriter out;
    private final boolean asJson;
    private final VerifyOptions options;
    private final Set<Verdict> verdicts = EnumSet.noneOf(Verdict.class);
    private final ArrayNode results = JsonNodeFactory.instance.arrayNode();

    public VerifyReport(PrintWriter out, boolean asJson, VerifyOptions options) {
        this.out = out;
        this.asJson = asJson;
        this.options = options;
    }

    public void add(VerifyResult result) {
        verdicts.add(result.verdict());
        if (asJson) {
            write(result, results.addObject());
        } else {
            print(result);
        }
    }

    /** Returns the exit status. A difference is certain, and so outweighs what could not be told. */
    public int finish() {
        boolean comparedAny = verdicts.contains(Verdict.EQUAL) || verdicts.contains(Verdict.REPAIRED);
        int status = verdicts.contains(Verdict.DIFFERENT)
                ? DIFFERENT
                : verdicts.contains(Verdict.UNKNOWN) || !comparedAny ? UNKNOWN : EQUAL;
        if (asJson) {
            ObjectNode json = JsonNodeFactory.instance
                    .objectNode()
                    .put("version", JSON_VERSION)
                    .put("verdict", List.of("equal", "different", "unknown").get(status))
                    .put("sample_percent", options.share() * 100);
            out.println(json.set("results", results).toPrettyString());
        } else {
            out.println(conclusion(status));
        }
        return status;
    }

    private String conclusion(int status) {
        if (status == DIFFERENT) {
            return options.repair()
                    ? "Different, also after the repair."
                    : "Different. To mend it, run this again with --repair.";
        }
        if (status == UNKNOWN) {
            return verdicts.contains(Verdict.UNKNOWN) ? "Could not tell." : "Could not tell: nothing was compared.";
        }
        return (verdicts.contains(Verdict.REPAIRED) ? "Equal after the repair" : "Equal")
                + (options.isSample() ? ", as far as the sample goes" : "")
                + ".";
    }

    private void print(VerifyResult result) {
        boolean wasCompared = result.rows() > 0
                || result.verdict() == Verdict.EQUAL
                || result.found().total() > 0;
        out.println(
                result.table() + (result.sink() == null ? "" : " in " + result.sink()) + ": " + label(result.verdict())
                        + (wasCompared ? ", " + rows(result.rows()) + " compared" : "")
                        + (result.changing() > 0 ? ", " + rows(result.changing()) + " never at rest" : ""));
        if (!result.note().isEmpty()) {
            out.println("  " + result.note());
        }
        print("Found", result.found());
        if (result.repair() == VerifyResult.Repair.RESYNC) {
            out.println("  The reconciler's own rows differed from the source's, so the table was resynced.");
        }
        if (result.triedRepair()) {
            print("Still wrong", result.left());
        }
    }

    private void print(String heading, WrongRows findings) {
        if (findings.total() == 0) {
            return;
        }
        out.println(Stream.of(Difference.Kind.values())
                .map(kind -> number(findings.count(kind)) + " " + kind.label())
                .collect(Collectors.joining(", ", "  " + heading + ": ", "")));
        for (WrongRows.Finding finding : findings.first()) {
            Difference difference = finding.difference();
            out.println(
                    String.format(Locale.ROOT, "    %-9s %s", difference.kind().label(), finding.key())
                            + (difference.columns().isEmpty() ? "" : " in " + String.join(", ", difference.columns()))
                            + (difference.note().isEmpty() ? "" : "  " + difference.note()));
        }
        if (findings.total() > findings.first().size()) {
            out.println("    " + number(findings.total() - findings.first().size()) + " more: see --show");
        }
    }

    private static void write(VerifyResult result, ObjectNode json) {
        json.put("table", result.table().toString())
                .put("sink", result.sink())
                .put("verdict", label(result.verdict()))
                .put("note", result.note())
                .put("rows", result.rows())
                .put("never_at_rest", result.changing())
                .put("resynced", result.repair() == VerifyResult.Repair.RESYNC);
        write(result.found(), json.putObject("found"));
        write(result.left(), json.putObject("left"));
    }

    private static void write(WrongRows findings, ObjectNode json) {
        Stream.of(Difference.Kind.values()).forEach(kind -> json.put(kind.label(), findings.count(kind)));
        ArrayNode rows = json.putArray("rows");
        for (WrongRows.Finding finding : findings.first()) {
            ObjectNode row =
                    rows.addObject().put("kind", finding.difference().kind().label());
            row.putRawValue("key", new RawValue(finding.key()));
            finding.difference().columns().forEach(row.putArray("columns")::add);
            row.put("note", finding.difference().note());
        }
    }

    private static String label(Verdict verdict) {
        return verdict.name().toLowerCase(Locale.ROOT);
    }

    private static String rows(long count) {
        return number(count) + (count == 1 ? " row" : " rows");
    }

    static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }
}
