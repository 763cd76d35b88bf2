package io.tailrace.cli.status;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.admin.doctor.Finding;
import io.tailrace.admin.doctor.StatusChecks;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.StatusReader;
import io.tailrace.admin.status.StatusText;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardStreams;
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
public final class StatusCommand implements Callable<Integer> {
    record Report(@JsonUnwrapped Status status, List<Finding> problems) {}

    @Mixin
    ConfigOption options = new ConfigOption();

    @Override
    public Integer call() {
        Status status = StatusReader.take(options.load().pipeline());
        List<Finding> problems = StatusChecks.errors(status);
        PrintWriter out = StandardStreams.open();
        if (options.json) {
            out.println(StandardStreams.json(new Report(status, problems)));
        } else {
            StatusText.lines(status).forEach(out::println);
            problems.forEach(problem -> out.printf("%nerror  %s%n       -> %s%n", problem.problem(), problem.remedy()));
        }
        out.flush();
        return problems.isEmpty() ? 0 : 1;
    }
}
