package io.tailrace.admin.doctor;

import io.tailrace.admin.doctor.Finding.Level;
import io.tailrace.admin.text.TextColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What the checks found. The components' names are those of {@code doctor --json}. */
public record Diagnosis(long errors, long warnings, List<Check> checks) {
    private static final int MARGIN = 9;

    /** @param result the gravest of its findings */
    public record Check(String name, Level result, List<Finding> findings) {
        static Check of(String name, List<Finding> findings) {
            List<Finding> gravestFirst = findings.stream()
                    .sorted(Comparator.comparing(Finding::level).reversed())
                    .toList();
            return new Check(
                    name, findings.isEmpty() ? Level.OK : gravestFirst.get(0).level(), gravestFirst);
        }
    }

    static Diagnosis of(List<Check> checks) {
        return new Diagnosis(count(checks, Level.ERROR), count(checks, Level.WARNING), checks);
    }

    private static long count(List<Check> checks, Level level) {
        return checks.stream()
                .flatMap(check -> check.findings().stream())
                .filter(finding -> finding.level() == level)
                .count();
    }

    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (Check check : checks) {
            if (check.findings().isEmpty()) {
                lines.add(TextColumns.pad(Level.OK.toString(), MARGIN) + check.name());
            }
            for (Finding finding : check.findings()) {
                lines.add(
                        TextColumns.pad(finding.level().toString(), MARGIN) + check.name() + ": " + finding.problem());
                lines.add(" ".repeat(MARGIN) + "-> " + finding.remedy());
            }
        }
        lines.add("");
        lines.add(errors
                + (errors == 1 ? " error, " : " errors, ")
                + warnings
                + (warnings == 1 ? " warning." : " warnings."));
        return lines;
    }
}
