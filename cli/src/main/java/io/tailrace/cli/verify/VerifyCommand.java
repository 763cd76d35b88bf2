package io.tailrace.cli.verify;

import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.ProgressLine;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.verifier.Verifier;
import io.tailrace.verifier.VerifyOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        header = "Compare Cassandra's tables with the sinks, and repair them.",
        description = "Reports missing, extra and different rows, and is safe to run during writes. Needs the setting"
                + " connect.url, or --sink-file. Exits with 0 if all rows are equal, 1 if some differ, and 2 if it"
                + " could not tell.%nSee docs/guides/verify.md.",
        sortOptions = false)
public final class VerifyCommand implements Callable<Integer> {
    private static final Pattern PERCENT = Pattern.compile("(\\d*\\.?\\d+) ?%?");

    enum Consistency {
        ALL,
        QUORUM,
        LOCAL_QUORUM
    }

    @Mixin
    ConfigOption config = new ConfigOption();

    @Parameters(paramLabel = "KEYSPACE.TABLE", description = "Table names, without quotes (default: all captured).")
    List<String> tables = new ArrayList<>();

    @Option(names = "--sink", paramLabel = "NAME", description = "Check only this connector. Repeatable.")
    List<String> sinkNames = new ArrayList<>();

    @Option(
            names = "--sink-file",
            paramLabel = "FILE",
            description =
                    "Read sinks from a pipeline file (.yaml) or a connector's JSON, instead of from Connect. Repeatable.")
    List<Path> sinkFiles = new ArrayList<>();

    @Option(names = "--repair", description = "Repair the rows that differ, with a resync if necessary.")
    boolean repair;

    @Option(names = "--sample", paramLabel = "PERCENT", description = "Compare a random sample of each table.")
    String sample = "100";

    @Option(
            names = "--rate",
            paramLabel = "ROWS",
            description = "Maximum rows read per second (default: ${DEFAULT-VALUE}).")
    int rate = VerifyOptions.DEFAULT_RATE;

    @Option(
            names = "--consistency",
            paramLabel = "LEVEL",
            description = "Read consistency level: ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
    Consistency consistency = Consistency.ALL;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for each pipeline stage to catch up (default: ${DEFAULT-VALUE}).")
    int timeout = VerifyOptions.DEFAULT_TIMEOUT_SECONDS;

    @Option(
            names = "--show",
            paramLabel = "ROWS",
            description = "Maximum rows listed for each table and sink (default: ${DEFAULT-VALUE}).")
    int shown = VerifyOptions.DEFAULT_SHOWN;

    @Option(names = "--json", description = "Print the report as JSON.")
    boolean json;

    @Override
    public Integer call() {
        if (rate < 1 || timeout < 1 || shown < 0) {
            throw new SetupException("--rate and --timeout must be 1 or more, and --show 0 or more.");
        }
        VerifyOptions options = new VerifyOptions(
                tables,
                sinkNames,
                sinkFiles,
                share(),
                rate,
                consistency.name(),
                Duration.ofSeconds(timeout),
                shown,
                repair);
        PipelineSettings settings = config.pipeline();
        VerifyReport report = new VerifyReport(StandardOutput.open(), json, options);
        ProgressBar progress = new ProgressBar(System.err, ProgressLine.hasTerminal(), InstantSource.system());
        try {
            Verifier.run(settings, options, progress, result -> {
                progress.clear();
                report.add(result);
            });
        } catch (TailraceException | AuthenticationException | AuthorizationException e) {
            throw e;
        } catch (RuntimeException | OutOfMemoryError e) {
            // A crash would exit with 1, which here says that a sink differs.
            e.printStackTrace(System.err);
            return 2;
        } finally {
            progress.clear();
        }
        return report.finish();
    }

    private double share() {
        Matcher percent = PERCENT.matcher(sample.strip());
        double share = percent.matches() ? Double.parseDouble(percent.group(1)) / 100 : 0;
        if (share <= 0 || share > 1) {
            throw new SetupException("--sample takes a percentage above 0 and up to 100, such as 5 or 0.1.");
        }
        return share;
    }
}
