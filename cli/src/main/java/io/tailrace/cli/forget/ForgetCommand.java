package io.tailrace.cli.forget;

import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.TableParameter;
import io.tailrace.support.errors.SetupException;
import io.tailrace.verifier.Forgetter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "forget",
        header = "Erase deleted rows from the sinks that keep them.",
        description =
                "Removes every version of the rows from history and soft-delete tables, for good. Delete the rows in Cassandra"
                        + " first. Exits with 0 once every sink has done so, and with 1 otherwise.%nSee docs/guides/erasure.md.",
        sortOptions = false)
public final class ForgetCommand implements Callable<Integer> {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Parameters(index = "0", paramLabel = "KEYSPACE.TABLE", description = "Table name, without quotes.")
    String table = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "KEY",
            description =
                    "A value for each column of the primary key, in order. Go on with the next key's for several rows.")
    List<String> values = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long to wait for each stage (default: ${DEFAULT-VALUE}).")
    int timeout = 300;

    @Override
    public Integer call() {
        if (timeout < 1) {
            throw new SetupException("--timeout must be 1 or more.");
        }
        List<String> undone =
                Forgetter.run(config.pipeline(), TableParameter.parse(table), values, Duration.ofSeconds(timeout));
        undone.forEach(System.err::println);
        if (undone.isEmpty()) {
            System.out.println("Forgotten in every sink of " + table + ".");
        }
        return undone.isEmpty() ? 0 : 1;
    }
}
