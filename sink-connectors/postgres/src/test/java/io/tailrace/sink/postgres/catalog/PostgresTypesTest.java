package io.tailrace.sink.postgres.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.contract.Cql;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresTypesTest {
    @ParameterizedTest
    @CsvSource({
        "2024-01-02T10:15:00Z, 2024-01-02 10:15:00+00",
        "2024-01-02T00:00:09.500Z, 2024-01-02 00:00:09.5+00",
        "1969-12-31T23:59:59.007Z, 1969-12-31 23:59:59.007+00"
    })
    void aTimestampKeepsTheSpellingThatKeysOfTextHold(String instant, String text) {
        assertThat(PostgresTypes.text(Cql.type("timestamp").build(), Cql.timestamp(instant), true))
                .isEqualTo(text);
    }
}
