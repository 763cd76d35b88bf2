package io.tailrace.cli.wait;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.support.errors.SetupException;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeOptionTest {
    private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-01-30T23:00:00Z", "2026-01-30t23:00z", " 2026-01-31T00:00:00+01:00 ", "2026-01-31 00:00:00+01",
                        "2026-01-30 23:00:00.000000+0000",
                "2026-01-31T00:00:00,000000000+01:00", "2026-01-31 00:00:00 +0100", "2026-01-31T00:00", "2026-01-31",
                        "2026-01-30T22:59:59.999001Z"
            })
    void oneMomentAsPeopleAndProgramsWriteIt(String text) {
        assertThat(TimeOption.parse(text, OSLO)).isEqualTo("2026-01-30T23:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "yesterday", "1769814000", "2026-02-30", "31.01.2026", "+999999999-01-01T00:00:00Z"})
    void anythingElseIsRefusedWithAnExample(String text) {
        assertThatThrownBy(() -> TimeOption.parse(text, OSLO))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("--time", "2026-01-31T00:00:00Z");
    }
}
