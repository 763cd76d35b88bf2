package io.tailrace.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.ServerError;
import io.tailrace.it.random.RandomTable;
import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.TablePair;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * <b>Convergent:</b> random statements on random tables leave the sinks equal to SELECT, and the same change events give
 * the same rows when they come three times each and in any order.
 */
class DifferentialIT {
    private static final long SEED = Long.getLong("differential.seed", 1);
    private static final int STATEMENTS = Integer.getInteger("differential.statements", 2_400);
    private static final int TABLES = Integer.getInteger("differential.tables", 8);
    /** One node and Postgres alone, in place of three replicas and every sink, for long runs. */
    private static final boolean LEAN = Boolean.getBoolean("differential.lean");

    private static final int DISTURBANCES = 8;
    private static final int PER_ROUND = 25;
    private static final int ROUNDS = (STATEMENTS - 1) / (TABLES * PER_ROUND) + 1;
    private static final Duration PATIENCE = Stack.TIMEOUT.plusMillis(STATEMENTS);
    private static final String KEYSPACE = "differential";

    private final List<RandomTable> tables = IntStream.range(0, TABLES)
            .mapToObj(i -> new RandomTable(KEYSPACE, i, SEED))
            .toList();
    private final List<String> names = tables.stream().map(RandomTable::name).toList();

    private final AtomicInteger written = new AtomicInteger();
    private final AtomicInteger refused = new AtomicInteger();

    private final AtomicBoolean hasFailed = new AtomicBoolean();

    @Test
    void sinksEqualSelectAndTheOrderAndNumberOfCopiesDoNotMatter(@TempDir Path scratch) throws Exception {
        if (LEAN) {
            Stack.startLean(options -> options);
        }
        Stack.createKeyspace(KEYSPACE, LEAN ? 1 : Stack.NODES);
        tables.forEach(table -> table.schema().forEach(cql -> run(cql, Stack.source()::changeSchema)));
        write();
        report(written.get() - refused.get() + " statements are written, and Cassandra refused " + refused);
        report(tables.stream().mapToInt(DifferentialIT::awaitSelect).sum() + " rows equal SELECT");

        try (SecondReconciler again = new SecondReconciler("again", scratch)) {
            again.createTopics(names);
            Random random = new Random(SEED);
            int fed = names.stream().mapToInt(name -> again.feed(name, random)).sum();
            await("the second reconciler")
                    .atMost(PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> again.hasRead(names));
            again.startHeartbeats();
            tables.forEach(table -> awaitSameRows(table, again));
            report(fed + " shuffled change events give the same rows");
        }
        // A wrong event that came after a table first matched would show now.
        tables.forEach(DifferentialIT::awaitSelect);
    }

    /** Each table's statements run in their order, and the tables side by side, while nodes and agents are disturbed. */
    private void write() throws InterruptedException, ExecutionException {
        ExecutorService writers = Executors.newCachedThreadPool();
        try {
            List<Future<?>> jobs = tables.stream()
                    .<Future<?>>map(table -> CompletableFuture.runAsync(() -> write(table), writers)
                            .whenComplete((done, failure) -> hasFailed.compareAndSet(false, failure != null)))
                    .toList();
            Random random = new Random(SEED);
            for (int i = 1; i <= DISTURBANCES; i++) {
                int due = STATEMENTS / (DISTURBANCES + 1) * i;
                await().forever().until(() -> written.get() >= due || hasFailed.get());
                disturb(i, 1 + random.nextInt(Stack.endpoints().cassandra().size()));
            }
            for (Future<?> job : jobs) {
                job.get();
            }
        } finally {
            writers.shutdownNow();
        }
    }

    private void write(RandomTable table) {
        for (int round = 0; round < ROUNDS && !hasFailed.get(); round++) {
            for (String cql : table.round(round, ROUNDS, PER_ROUND)) {
                run(cql, cql.startsWith("ALTER") ? Stack.source()::changeSchema : this::execute);
            }
            written.addAndGet(PER_ROUND);
        }
    }

    /** Cassandra trips over a few valid statements. SELECT shows whatever they did. */
    private void execute(String cql) {
        try {
            Stack.execute(cql);
        } catch (ServerError | InvalidQueryException e) {
            if (refused.incrementAndGet() > STATEMENTS / 100) {
                throw e;
            }
        }
    }

    private static void disturb(int number, int node) {
        switch (number % 4) {
            case 0 -> {
                Stack.sandbox().kill("agent-" + node);
                Stack.sandbox().restart("agent-" + node);
            }
            case 3 -> new Nodetool(node).compact(KEYSPACE);
            default -> new Nodetool(node).flush(KEYSPACE);
        }
    }

    private static void run(String cql, Consumer<String> session) {
        try {
            session.accept(cql);
        } catch (RuntimeException e) {
            throw new AssertionError("With seed " + SEED + ", Cassandra refused: " + cql, e);
        }
    }

    private static int awaitSelect(RandomTable table) {
        Stack.sandbox().requireRunning();
        List<TablePair> pairs = new Comparison(
                        Stack.source(),
                        Stack.endpoints(),
                        name -> name.toString().equals(table.name()))
                .settle(Duration.ZERO, PATIENCE);
        List<String> differences = Comparison.differences(pairs);
        assertThat(differences)
                .withFailMessage(() -> explain(table, differences))
                .isEmpty();
        return pairs.get(0).source().rows().size();
    }

    private static void awaitSameRows(RandomTable table, SecondReconciler again) {
        try (RowHistory first = new RowHistory("cdc-rows." + table.name());
                RowHistory second = new RowHistory(again.rowTopic(table.name()))) {
            await().atMost(Stack.TIMEOUT).pollInSameThread().untilAsserted(() -> {
                List<String> expected = first.rows();
                List<String> actual = second.rows();
                assertThat(actual)
                        .withFailMessage(() -> explain(table, differences(expected, actual)))
                        .isEqualTo(expected);
            });
        }
    }

    private static List<String> differences(List<String> first, List<String> second) {
        Set<String> inFirst = Set.copyOf(first);
        Set<String> inSecond = Set.copyOf(second);
        return Stream.concat(
                        first.stream()
                                .filter(row -> !inSecond.contains(row))
                                .map(row -> "the shuffled run lacks " + row),
                        second.stream()
                                .filter(row -> !inFirst.contains(row))
                                .map(row -> "only the shuffled run has " + row))
                .toList();
    }

    /** The seed, and the CQL of the first difference: of its round where its key names one, or else of the table. */
    private static String explain(RandomTable table, List<String> differences) {
        Matcher round = Pattern.compile(RandomTable.ROUND + "(?:=|\": )(\\d+)").matcher(differences.get(0));
        IntStream rounds = round.find() ? IntStream.of(Integer.parseInt(round.group(1))) : IntStream.range(0, ROUNDS);
        String cql = Stream.concat(
                        table.schema().stream(),
                        rounds.boxed().flatMap(i -> table.round(i, ROUNDS, PER_ROUND).stream()))
                .collect(joining(";\n", "", ";"));
        return "With -Ddifferential.seed=" + SEED + ", " + table.name() + " has " + differences.size()
                + " differences:\n" + differences.stream().limit(10).collect(joining("\n")) + "\n\n" + cql;
    }

    private static void report(String progress) {
        System.out.println(LocalTime.now(ZoneOffset.UTC).withNano(0) + " Seed " + SEED + ": " + progress);
    }
}
