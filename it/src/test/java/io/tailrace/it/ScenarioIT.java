package io.tailrace.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * <b>Convergent</b>, on one node or on {@code -Dstack.nodes=3}, for every file in {@code src/test/resources/scenarios}, and in {@code awkward} beside it,
 * which holds what targets find hard. A new file needs only a keyspace name of its own. {@code -Dscenario=ttl,wide-row} plays
 * some of them, and {@code -Dscenario.file=PATH} any other.
 */
@Order(20)
class ScenarioIT {
    private static final Path RESOURCES = Path.of("src/test/resources");

    static List<Path> scenarios() throws IOException {
        if (System.getProperty("scenario.file") != null) {
            return List.of(Path.of(System.getProperty("scenario.file")));
        }
        String names = "(" + System.getProperty("scenario", ".*").replace(',', '|') + ")\\.cql";
        try (Stream<Path> scenarios = Files.list(RESOURCES.resolve("scenarios"));
                Stream<Path> awkward = Files.list(RESOURCES.resolve("awkward"))) {
            return Stream.concat(scenarios.sorted(), awkward.sorted())
                    .filter(file -> file.getFileName().toString().matches(names))
                    .toList();
        }
    }

    @BeforeAll
    static void start() {
        if (!KeptSandbox.IS_WANTED) {
            Stack.startInstead(options -> options.nodes(Integer.getInteger("stack.nodes", 1)));
        }
    }

    /** Each new table costs the sinks a rebalance of all the others, so later tests are quicker without these. */
    @AfterAll
    static void stop() {
        if (!KeptSandbox.IS_WANTED) {
            Stack.stop();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("scenarios")
    @Execution(ExecutionMode.CONCURRENT)
    void everySinkEqualsSelect(Path file) throws IOException {
        Stack.play(file.getFileName().toString(), Files.readString(file));
    }
}
