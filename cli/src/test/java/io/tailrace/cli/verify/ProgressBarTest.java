package io.tailrace.cli.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private Instant now = Instant.EPOCH;

    private String afterTenSeconds(boolean isTerminal) {
        ProgressBar progress = new ProgressBar(new PrintStream(out, true, UTF_8), isTerminal, () -> now);
        progress.show("k.t: rows", 0, 0);
        now = now.plusSeconds(10);
        progress.show("k.t: rows", 0.25, 250_000);
        progress.clear();
        return out.toString(UTF_8);
    }

    @Test
    void aTerminalGetsABarThatIsErasedAtTheEnd() {
        assertThat(afterTenSeconds(true))
                .isEqualTo("\r\u001b[K[#####---------------] 25% k.t: rows 250,000, 30 s left\r\u001b[K");
    }

    @Test
    void aLogGetsNothingOfAShortRun() {
        assertThat(afterTenSeconds(false)).isEmpty();
    }
}
