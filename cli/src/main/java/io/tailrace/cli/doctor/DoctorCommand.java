package io.tailrace.cli.doctor;

import io.tailrace.admin.doctor.Diagnosis;
import io.tailrace.admin.doctor.Doctor;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardStreams;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "doctor",
        header = "Check a deployment, and give a remedy for each finding.",
        description = "It changes nothing, and exits with 1 if it finds an error. With an agent's settings, on its node"
                + " and as its user, it also tries that agent's files and logins. See docs/guides/monitoring.md.")
public final class DoctorCommand implements Callable<Integer> {
    @Mixin
    ConfigOption options = new ConfigOption();

    @Override
    public Integer call() {
        Diagnosis diagnosis = Doctor.examine(options.load());
        PrintWriter out = StandardStreams.open();
        out.println(options.json ? StandardStreams.json(diagnosis) : String.join("\n", diagnosis.lines()));
        out.flush();
        return diagnosis.errors() == 0 ? 0 : 1;
    }
}
