package io.tailrace.cli;

import io.tailrace.cli.doctor.Diagnosis;
import io.tailrace.cli.doctor.Doctor;
import io.tailrace.cli.text.Output;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "doctor",
        header = "Check a deployment, and give a remedy for each finding.",
        description = "It changes nothing, and exits with 1 if it finds an error. With an agent's settings, on its node"
                + " and as its user, it also tries that agent's files and logins. See docs/guides/monitoring.md.")
final class DoctorCommand implements Callable<Integer> {
    @Mixin
    ReportOptions options = new ReportOptions();

    @Override
    public Integer call() {
        Diagnosis diagnosis = Doctor.examine(options.load());
        PrintWriter out = Output.open();
        out.println(options.json ? Output.json(diagnosis) : String.join("\n", diagnosis.lines()));
        out.flush();
        return diagnosis.errors() == 0 ? 0 : 1;
    }
}
