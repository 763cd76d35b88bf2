package io.tailrace.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.admin.tail.TableTail;
import io.tailrace.agent.AgentFile;
import io.tailrace.core.tables.TableName;
import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.CqlSource;
import io.tailrace.oracle.TableContents;
import io.tailrace.oracle.TablePair;
import io.tailrace.oracle.script.Script;
import io.tailrace.oracle.script.Step;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plays a script on a new sandbox and shows what each statement does downstream. */
final class Demo implements AutoCloseable {
    /** Each write that is shown waits for the whole pipeline. Past this many, the rest are only checked. */
    private static final int SHOWN_WRITES = 40;

    private final Script script;
    private final Duration timeout;
    private final DemoText text;
    private final CqlSource source;
    private final Comparison comparison;
    private final PipelineSettings settings;
    private final Map<TableName, TableTail> tails = new HashMap<>();
    private int writes;

    private Demo(Script script, Duration timeout, PrintStream out, Sandbox sandbox) {
        this.script = script;
        this.timeout = timeout;
        this.text = new DemoText(out);
        this.settings = AgentFile.load(sandbox.settingsFile(), Set.of()).pipeline();
        this.source = new CqlSource(sandbox.endpoints());
        this.comparison = new Comparison(source, sandbox.endpoints(), table -> true);
    }

    static Script tour() {
        try (InputStream in = Objects.requireNonNull(Demo.class.getResourceAsStream("tour.cql"))) {
            return Script.parse("the tour", new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether every sink ended up equal to Cassandra. */
    static boolean play(Script script, Duration timeout, PrintStream out) {
        if (script.steps().stream().noneMatch(step -> step instanceof Step.Statement it && mentions(it.cql(), "cdc"))) {
            throw nothingCaptured(script);
        }
        out.println("Starting Cassandra, Kafka, a schema registry, Kafka Connect, the sinks' targets and Tailrace.");
        try (Sandbox sandbox = Sandbox.temporary()
                        .with(Part.ICEBERG)
                        .progress(out::println)
                        .start();
                Demo demo = new Demo(script, timeout, out, sandbox)) {
            List<TablePair> tables;
            try {
                tables = demo.playSteps();
            } finally {
                // A dead process explains whatever else went wrong, and its log is about to be deleted.
                sandbox.requireRunning();
            }
            if (tables.isEmpty()) {
                throw nothingCaptured(script);
            }
            demo.text.verdict(tables);
            return areEqual(tables);
        }
    }

    /** The tables at the end, or at the first step after which they stay different. */
    private List<TablePair> playSteps() {
        for (Step step : script.steps()) {
            List<TablePair> tables = playStep(step);
            if (!tables.stream().allMatch(TablePair::isAccountedFor)) {
                text.say("A sink has not caught up %d s after line %d of %s."
                        .formatted(timeout.toSeconds(), step.line(), script.name()));
                return tables;
            }
        }
        return comparison.settle(Comparison.STEADY, timeout);
    }

    /** The tables after the step, or none if it gave no reason to read them. */
    private List<TablePair> playStep(Step step) {
        if (step instanceof Step.Statement statement) {
            if (statement.mayChangeRows() && ++writes == SHOWN_WRITES + 1) {
                text.say("Playing the rest, from line " + step.line() + ", without showing each statement.");
            }
            if (writes <= SHOWN_WRITES) {
                text.statement(statement);
            }
            source.execute(script, statement);
            return writes <= SHOWN_WRITES && statement.mayChangeRows() ? showEffect(statement.cql()) : List.of();
        }
        if (step instanceof Step.Sleep sleep) {
            text.say("Waiting " + sleep.duration().toSeconds() + " s.");
            sleep.pass();
            return writes <= SHOWN_WRITES ? showEffect("") : List.of();
        }
        return comparison.settle(Comparison.STEADY, timeout);
    }

    private List<TablePair> showEffect(String cql) {
        List<TablePair> tables = comparison.settle(Duration.ZERO, timeout);
        if (showEvents(tables) || !areEqual(tables)) {
            return tables;
        }
        // All sides were equal at once. Before saying that there is no event, give one the time to arrive.
        tables = comparison.settle(Comparison.STEADY, timeout);
        if (!showEvents(tables)) {
            text.noEvent();
            Comparison.byTable(tables).forEach((name, copies) -> {
                if (mentions(cql, name.table())) {
                    text.rows(copies);
                }
            });
        }
        return tables;
    }

    private boolean showEvents(List<TablePair> tables) {
        boolean hasShown = false;
        for (List<TablePair> copies : Comparison.byTable(tables).values()) {
            TableContents.Name name = copies.get(0).source().name();
            TableTail tail = tails.computeIfAbsent(new TableName(name.keyspace(), name.table()), this::tail);
            List<TableTail.Event> fresh = tail == null ? List.of() : tail.readNew();
            if (!fresh.isEmpty()) {
                text.events(fresh);
                text.rows(copies);
                hasShown = true;
            }
        }
        return hasShown;
    }

    private @Nullable TableTail tail(TableName table) {
        try {
            return new TableTail(settings, table, false, true);
        } catch (SetupException noTopicYet) {
            return null;
        }
    }

    private static boolean areEqual(List<TablePair> tables) {
        return tables.stream().allMatch(TablePair::isEqual);
    }

    private static boolean mentions(String cql, String word) {
        return List.of(cql.toLowerCase(Locale.ROOT).split("\\W+", -1)).contains(word.toLowerCase(Locale.ROOT));
    }

    private static SetupException nothingCaptured(Script script) {
        return new SetupException(script.name() + " leaves no table to capture. Create its tables WITH cdc = true.");
    }

    @Override
    public void close() {
        tails.values().forEach(TableTail::close);
        source.close();
    }
}
