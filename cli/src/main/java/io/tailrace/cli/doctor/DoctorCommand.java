package io.tailrace.cli.doctor;

import io.tailrace.admin.doctor.Diagnosis;
import io.tailrace.admin.doctor.Doctor;
import io.tailrace.admin.doctor.Finding;
import io.tailrace.admin.status.Units;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardOutput;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        header = "Check a deployment for problems, and suggest a fix for each.",
        description =
                "Read-only. Exits with 1 if it finds an error. Run on a node with the agent's settings and OS user, it"
                        + " also checks that agent's files and logins. See docs/guides/monitoring.md.")
public final class DoctorCommand implements Callable<Integer> {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Override
    public Integer call() {
        Diagnosis diagnosis = Doctor.examine(config.load());
        PrintWriter out = StandardOutput.open();
        if (json) {
            out.println(StandardOutput.json(diagnosis));
        } else {
            diagnosis.checks().forEach(check -> print(check, out));
            out.printf(
                    "%n%s, %s.%n",
                    Units.count(diagnosis.errors(), "error"), Units.count(diagnosis.warnings(), "warning"));
        }
        return diagnosis.errors() == 0 ? 0 : 1;
    }

    private static void print(Diagnosis.Check check, PrintWriter out) {
        if (check.findings().isEmpty()) {
            out.printf("%-9s%s%n", check.result(), check.name());
        }
        for (Finding finding : check.findings()) {
            out.printf(
                    "%-9s%s: %s%n%9s-> %s%n", finding.level(), check.name(), finding.problem(), "", finding.remedy());
        }
    }
}
