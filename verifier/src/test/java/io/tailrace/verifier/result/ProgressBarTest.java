package io.tailrace.verifier.result;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
    private final StringWriter out = new StringWriter();
    private Instant now = Instant.EPOCH;

    private String afterTenSeconds(boolean isTerminal) {
        ProgressBar progress = new ProgressBar(new PrintWriter(out), isTerminal, () -> now);
        progress.show("k.t: rows", 0, 0);
        now = now.plusSeconds(10);
        progress.show("k.t: rows", 0.25, 250_000);
        progress.clear();
        return out.toString();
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
