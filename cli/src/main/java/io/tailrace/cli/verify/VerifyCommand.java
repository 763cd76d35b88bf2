package io.tailrace.cli.verify;

import io.tailrace.agent.AgentFile;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.reconciler.Reconciler;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.verifier.Verifier;
import io.tailrace.verifier.result.ProgressBar;
import io.tailrace.verifier.result.VerifyOptions;
import io.tailrace.verifier.result.VerifyReport;
import java.io.Console;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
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
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        header = "Compare Cassandra's tables with the sinks, and repair them.",
        description =
                "It reports missing, extra and different rows, and may run while the tables are written to. It exits with 0 if all is equal, with 1 if something differs, and with 2 if it could not tell. See docs/guides/verify.md.",
        sortOptions = false)
public final class VerifyCommand implements Callable<Integer> {
    private static final Pattern PERCENT = Pattern.compile("(\\d*\\.?\\d+) ?%?");

    enum Consistency {
        ALL,
        QUORUM,
        LOCAL_QUORUM
    }

    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description = "Settings with cassandra.nodes and connect.url, such as a sandbox's tailrace.properties.")
    Path config = Path.of("");

    @Parameters(
            paramLabel = "KEYSPACE.TABLE",
            description = "Tables, without quotes. The default is all that are captured.")
    List<String> tables = new ArrayList<>();

    @Option(names = "--sink", paramLabel = "NAME", description = "Only this connector. It may be repeated.")
    List<String> sinkNames = new ArrayList<>();

    @Option(
            names = "--sink-file",
            paramLabel = "FILE",
            description = "A connector's JSON, instead of asking Connect. It may be repeated.")
    List<Path> sinkFiles = new ArrayList<>();

    @Option(names = "--repair", description = "Have the pipeline mend what differs, by a resync if need be.")
    boolean repair;

    @Option(names = "--sample", paramLabel = "PERCENT", description = "Compare only a random part of each table.")
    String sample = "100";

    @Option(
            names = "--rate",
            paramLabel = "ROWS",
            description = "The most rows to read in a second (${DEFAULT-VALUE}).")
    int rate = 25_000;

    @Option(
            names = "--consistency",
            paramLabel = "LEVEL",
            description = "Of the reads: ${COMPLETION-CANDIDATES} (${DEFAULT-VALUE}).")
    Consistency consistency = Consistency.ALL;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for a stage of the pipeline to catch up (${DEFAULT-VALUE}).")
    int timeout = 120;

    @Option(
            names = "--show",
            paramLabel = "ROWS",
            description = "The most rows to name for a table and sink (${DEFAULT-VALUE}).")
    int shown = 20;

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
        PipelineSettings settings =
                AgentFile.load(config, Reconciler.settingNames()).pipeline();
        PrintWriter err = new PrintWriter(System.err, true, Charset.defaultCharset());
        VerifyReport report = new VerifyReport(
                new PrintWriter(System.out, true, json ? StandardCharsets.UTF_8 : Charset.defaultCharset()),
                json,
                options);
        try {
            Verifier.run(settings, options, new ProgressBar(err, isTerminal(), InstantSource.system()), report);
        } catch (TailraceException | AuthenticationException | AuthorizationException e) {
            throw e;
        } catch (RuntimeException | OutOfMemoryError e) {
            // A crash would exit with 1, which here says that a sink differs.
            e.printStackTrace(err);
            return VerifyReport.UNKNOWN;
        }
        return report.finish();
    }

    /** From Java 22 on there may be a console without a terminal, and a method that tells. */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException olderJava) {
            return true;
        }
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
