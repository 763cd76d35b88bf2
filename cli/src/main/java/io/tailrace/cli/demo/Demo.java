package io.tailrace.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.CqlSource;
import io.tailrace.oracle.TableContents;
import io.tailrace.oracle.TablePair;
import io.tailrace.oracle.script.Script;
import io.tailrace.oracle.script.Step;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.avro.generic.GenericRecord;

/** Plays a script on a new sandbox and shows what each statement does downstream. */
public final class Demo {
    /** Each write that is shown waits for the whole pipeline. Past this many, the rest are only checked. */
    private static final int SHOWN_WRITES = 40;

    private final Script script;
    private final Duration timeout;
    private final DemoText narrator;
    private final CqlSource source;
    private final RowTopicReaders events;
    private final Comparison comparison;
    private int writes;

    private Demo(
            Script script,
            Duration timeout,
            DemoText narrator,
            CqlSource source,
            RowTopicReaders events,
            Comparison comparison) {
        this.script = script;
        this.timeout = timeout;
        this.narrator = narrator;
        this.source = source;
        this.events = events;
        this.comparison = comparison;
    }

    public static Script tour() {
        try (InputStream in = Objects.requireNonNull(Demo.class.getResourceAsStream("tour.cql"))) {
            return Script.parse("the tour", new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether every sink ended up equal to Cassandra. */
    public static boolean play(Script script, Duration timeout, PrintStream out) {
        if (script.steps().stream().noneMatch(Demo::mentionsCdc)) {
            throw nothingCaptured(script);
        }
        out.println("Starting Cassandra, Kafka, a schema registry, Kafka Connect, Postgres, Elasticsearch, Redis"
                + " and Tailrace.");
        try (Sandbox sandbox = Sandbox.temporary().progress(out::println).start();
                CqlSource source = new CqlSource(sandbox.endpoints());
                RowTopicReaders events = new RowTopicReaders(sandbox.endpoints())) {
            DemoText narrator = new DemoText(out);
            Comparison comparison = new Comparison(source, sandbox.endpoints(), table -> true);
            List<TablePair> tables;
            try {
                tables = new Demo(script, timeout, narrator, source, events, comparison).playSteps();
            } finally {
                // A dead process explains whatever else went wrong, and its log is about to be deleted.
                sandbox.requireRunning();
            }
            if (tables.isEmpty()) {
                throw nothingCaptured(script);
            }
            narrator.verdict(tables);
            return areEqual(tables);
        }
    }

    /** The tables at the end, or at the first step after which they stay different. */
    private List<TablePair> playSteps() {
        for (Step step : script.steps()) {
            List<TablePair> tables = playStep(step);
            if (!tables.stream().allMatch(TablePair::isAccountedFor)) {
                narrator.say("A sink has not caught up %d s after line %d of %s."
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
                narrator.say("Playing the rest, from line " + step.line() + ", without showing each statement.");
            }
            if (writes <= SHOWN_WRITES) {
                narrator.statement(statement);
            }
            source.execute(script, statement);
            return writes <= SHOWN_WRITES && statement.mayChangeRows() ? showEffect(statement.cql()) : List.of();
        }
        if (step instanceof Step.Sleep sleep) {
            narrator.say("Waiting " + sleep.duration().toSeconds() + " s.");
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
            narrator.noEvent();
            Comparison.byTable(tables).forEach((name, copies) -> {
                if (mentions(cql, name.table())) {
                    narrator.rows(copies);
                }
            });
        }
        return tables;
    }

    private boolean showEvents(List<TablePair> tables) {
        boolean hasShown = false;
        for (List<TablePair> copies : Comparison.byTable(tables).values()) {
            TableContents.Name name = copies.get(0).source().name();
            List<GenericRecord> fresh = events.readNew(name);
            if (!fresh.isEmpty()) {
                narrator.events(events.topic(name), fresh);
                narrator.rows(copies);
                hasShown = true;
            }
        }
        return hasShown;
    }

    private static boolean areEqual(List<TablePair> tables) {
        return tables.stream().allMatch(TablePair::isEqual);
    }

    private static boolean mentionsCdc(Step step) {
        return step instanceof Step.Statement statement && mentions(statement.cql(), "cdc");
    }

    private static boolean mentions(String cql, String word) {
        return List.of(cql.toLowerCase(Locale.ROOT).split("\\W+", -1)).contains(word.toLowerCase(Locale.ROOT));
    }

    private static SetupException nothingCaptured(Script script) {
        return new SetupException(script.name() + " leaves no table to capture. Create its tables WITH cdc = true.");
    }
}
