package io.tailrace.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.cli.doctor.Finding;
import io.tailrace.cli.doctor.StatusChecks;
import io.tailrace.cli.status.Status;
import io.tailrace.cli.status.StatusText;
import io.tailrace.cli.status.Survey;
import io.tailrace.cli.text.Output;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        header = "Show whether the pipeline keeps up.",
        description = "Each node's agent and cdc_raw, the reconciler, the sinks, and each table's snapshot, parked"
                + " changes and lag. It exits with 1 if changes do not flow or a copy is wrong. Set connect.url to see the"
                + " connectors' states. See docs/guides/monitoring.md.")
final class StatusCommand implements Callable<Integer> {
    record Report(@JsonUnwrapped Status status, List<Finding> problems) {}

    @Mixin
    ReportOptions options = new ReportOptions();

    @Override
    public Integer call() {
        Status status = Survey.take(options.load().pipeline());
        List<Finding> problems = StatusChecks.errors(status);
        PrintWriter out = Output.open();
        if (options.json) {
            out.println(Output.json(new Report(status, problems)));
        } else {
            StatusText.lines(status).forEach(out::println);
            problems.forEach(problem -> out.printf("%nerror  %s%n       -> %s%n", problem.problem(), problem.remedy()));
        }
        out.flush();
        return problems.isEmpty() ? 0 : 1;
    }
}
