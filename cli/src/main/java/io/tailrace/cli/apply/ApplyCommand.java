package io.tailrace.cli.apply;

import io.tailrace.apply.ConnectorStep;
import io.tailrace.apply.Plan;
import io.tailrace.apply.connectors.Deployment;
import io.tailrace.apply.file.PipelineFile;
import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardOutput;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        header = "Make Connect's connectors match a pipeline file.",
        description =
                "Checks the whole file, shows what it creates, changes and removes, and waits until the sinks run. It leaves"
                        + " alone connectors that it did not make.%nSee docs/reference/pipeline-file.md.",
        sortOptions = false)
public final class ApplyCommand implements Callable<Integer> {
    @Parameters(paramLabel = "PIPELINE", description = "The pipeline file (YAML).")
    Path pipeline = Path.of("");

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description =
                    "Settings file with the addresses of Kafka, the registry and Connect, in place of the pipeline file's.")
    @Nullable
    Path config;

    @Option(names = "--dry-run", description = "Check the file and show the changes, but make none.")
    boolean dryRun;

    @Override
    public Integer call() {
        PipelineFile file = PipelineFile.read(pipeline);
        Deployment deployment = config == null
                ? Deployment.of(file)
                : Deployment.of(config, ConfigOption.load(config).pipeline());
        var out = StandardOutput.open();
        try (Plan plan = Plan.of(file, deployment, note -> System.err.println("note: " + note))) {
            plan.steps().stream().flatMap(step -> step.lines().stream()).forEach(out::println);
            if (dryRun || plan.steps().stream().allMatch(step -> step.action() == ConnectorStep.Action.KEEP)) {
                out.println(dryRun ? "Nothing was changed, because of --dry-run." : "Nothing to change.");
                return 0;
            }
            List<String> failures = plan.carryOut();
            failures.forEach(failure -> System.err.println("tailrace: " + failure));
            if (failures.isEmpty()) {
                out.println("Applied.");
            }
            return failures.isEmpty() ? 0 : 1;
        }
    }
}
