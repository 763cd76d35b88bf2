package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.LakeTable;
import io.tailrace.oracle.TablePair;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.TableUtil;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files of {@link ScenarioIT} with the Iceberg sink. At each check, PyIceberg and DuckDB must each find what SELECT returns. */
@Order(14)
@Tag("long")
@ParameterizedClass(name = "format {0}")
@ValueSource(ints = {2, 3})
@EnabledIfEnvironmentVariable(
        named = "TAILRACE_PYTHON",
        matches = ".+",
        disabledReason = "Set TAILRACE_PYTHON to a Python that has it/requirements.txt")
class IcebergReadersIT {
    private static PythonReaders readers;

    @Parameter
    int format;

    @BeforeParameterizedClassInvocation
    static void start(int format) throws IOException {
        readers = new PythonReaders();
        Stack.startInstead(options -> options.nodes(1)
                .only(Part.AGENT, Part.RECONCILER, Part.CONNECT, Part.ICEBERG)
                .setting(Part.ICEBERG, "format.version", Integer.toString(format)));
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() {
        readers.close();
        Stack.stop();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("io.tailrace.it.ScenarioIT#scenarios")
    @Execution(ExecutionMode.CONCURRENT)
    void bothEqualSelect(Path file) throws IOException {
        new Play(file.getFileName().toString(), Files.readString(file)).run(this::readWithPython);
    }

    /** In the scenarios' small tables, the sink may rewrite a file sooner than mark its rows. */
    @Test
    void bothLeaveOutTheRowsThatAreDeletedByPosition() {
        String inserts = IntStream.range(0, 500)
                .mapToObj("INSERT INTO marked.t (p, c, v) VALUES (0, %1$d, 'v%1$d');\n"::formatted)
                .collect(Collectors.joining());
        new Play("marked", """
                CREATE KEYSPACE marked WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
                CREATE TABLE marked.t (p int, c int, v text, PRIMARY KEY (p, c)) WITH cdc = true;
                %s-- check
                UPDATE marked.t SET v = 'second' WHERE p = 0 AND c IN (7, 300);
                -- check
                DELETE FROM marked.t WHERE p = 0 AND c > 495;
                """.formatted(inserts)).run(this::readWithPython);

        Map<String, String> summary = LakeTable.at(Stack.endpoints().iceberg().resolve("marked/t"))
                .orElseThrow()
                .summary();
        assertThat(Long.parseLong(summary.get("total-position-deletes"))).isPositive();
        assertThat(summary).containsEntry("total-equality-deletes", "0");
    }

    private void readWithPython(List<TablePair> tables) {
        for (TablePair pair : tables) {
            Path folder = Stack.endpoints().iceberg().resolve(pair.place());
            // A table is made at its first event.
            Optional<LakeTable> made = LakeTable.at(folder);
            if (made.isPresent()) {
                assertThat(TableUtil.formatVersion(made.get().table())).isEqualTo(format);
                assertThat(Comparison.differences(readers.compare(pair.source(), folder)))
                        .isEmpty();
            }
        }
    }
}
