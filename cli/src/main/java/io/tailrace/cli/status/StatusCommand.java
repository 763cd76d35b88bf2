package io.tailrace.cli.status;

import io.tailrace.admin.doctor.Finding;
import io.tailrace.admin.doctor.StatusChecks;
import io.tailrace.admin.doctor.StatusReport;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.StatusReader;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardOutput;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Show the state and lag of the pipeline.",
        description =
                "Lists each node's agent and cdc_raw usage, the reconciler, the sinks, and each table's snapshot, parked"
                        + " changes and lag. Exits with 1 if changes are not flowing or a sink is wrong. Set connect.url to"
                        + " include connector states. See docs/guides/monitoring.md.")
public final class StatusCommand implements Callable<Integer> {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Override
    public Integer call() {
        Status status;
        try (KafkaView kafka = new KafkaView(config.pipeline())) {
            status = StatusReader.read(kafka);
        }
        List<Finding> problems = StatusChecks.errors(status);
        PrintWriter out = StandardOutput.open();
        if (json) {
            out.println(StandardOutput.json(new StatusReport(status, problems)));
        } else {
            StatusText.lines(status).forEach(out::println);
            problems.forEach(problem -> out.printf("%nerror  %s%n       -> %s%n", problem.problem(), problem.remedy()));
        }
        return problems.isEmpty() ? 0 : 1;
    }
}
