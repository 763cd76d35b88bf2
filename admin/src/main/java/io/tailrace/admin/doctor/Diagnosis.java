package io.tailrace.admin.doctor;

import io.tailrace.admin.doctor.Finding.Level;
import java.util.Comparator;
import java.util.List;

/** What the checks found. The components' names are those of {@code doctor --json}. */
public record Diagnosis(long errors, long warnings, List<Check> checks) {
    /** @param result the most severe level among its findings */
    public record Check(String name, Level result, List<Finding> findings) {
        static Check of(String name, List<Finding> findings) {
            List<Finding> worstFirst = findings.stream()
                    .sorted(Comparator.comparing(Finding::level).reversed())
                    .toList();
            return new Check(
                    name, findings.isEmpty() ? Level.OK : worstFirst.get(0).level(), worstFirst);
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
}
