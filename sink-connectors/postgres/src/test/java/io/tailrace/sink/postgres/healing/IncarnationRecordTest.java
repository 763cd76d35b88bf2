package io.tailrace.sink.postgres.healing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.postgres.settings.PostgresSettings;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IncarnationRecordTest {
    @ParameterizedTest
    @CsvSource({
        "mirror, root a b c, true",
        "mirror, root b, false",
        "history, root b, true",
        "history, root c, false",
        "history, other c, false"
    })
    void onlyAHistoryMayLosePartitions(String mode, String files, boolean isWhole) {
        PostgresSettings settings = settings("mode", mode);
        IncarnationRecord first = IncarnationRecord.after(null, Set.of("root", "a", "b"), "", Map.of(), settings);

        IncarnationRecord next = IncarnationRecord.after(
                IncarnationRecord.parse(first.json()), Set.of(files.split(" ")), "", Map.of(), settings);

        assertThat(next.incarnation().equals(first.incarnation())).isEqualTo(isWhole);
    }

    /** A column's number at each look, with 0 for none. */
    @ParameterizedTest
    @CsvSource({"true, 3 0 0 4 4, 1", "true, 3 4, 1", "false, 3 0 0, 0", "false, 0 0 4 4, 1"})
    void aColumnThatMustBeFilledCostsOneReplay(String addsColumns, String numbers, int replays) {
        Set<String> incarnations = new HashSet<>();
        IncarnationRecord last = null;
        for (String number : numbers.split(" ", -1)) {
            last = IncarnationRecord.after(
                    last, Set.of(), "", Map.of("v", Integer.valueOf(number)), settings("add.columns", addsColumns));
            incarnations.add(last.incarnation());
        }

        assertThat(incarnations).hasSize(1 + replays);
    }

    private static PostgresSettings settings(String name, String value) {
        return new PostgresSettings(Map.of("connection.url", "jdbc:postgresql://localhost/db", name, value));
    }
}
