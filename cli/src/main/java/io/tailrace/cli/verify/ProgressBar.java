package io.tailrace.cli.verify;

import io.tailrace.cli.common.ProgressLine;
import io.tailrace.verifier.result.ProgressListener;
import java.io.PrintStream;
import java.time.InstantSource;
import java.util.Locale;

/** The progress of a comparison, as a bar with the time left. */
final class ProgressBar implements ProgressListener {
    private static final int BAR = 20;
    private final ProgressLine line;
    private final InstantSource clock;
    private String stage = "";
    private long stageBeganAt;

    ProgressBar(PrintStream out, boolean isTerminal, InstantSource clock) {
        this.line = new ProgressLine(out, isTerminal, clock);
        this.clock = clock;
    }

    @Override
    public void show(String what, double done, long count) {
        if (!what.equals(stage)) {
            stage = what;
            stageBeganAt = clock.millis();
        }
        int filled = (int) (done * BAR);
        long seconds = done < 0.01 ? 0 : (long) ((clock.millis() - stageBeganAt) * (1 - done) / done / 1000);
        say((done < 0 ? "" : "[" + "#".repeat(filled) + "-".repeat(BAR - filled) + "] " + (int) (done * 100) + "% ")
                + String.format(Locale.ROOT, "%s %,d", what, count)
                + (seconds == 0 ? "" : ", " + (seconds < 120 ? seconds + " s" : seconds / 60 + " min") + " left"));
    }

    @Override
    public void say(String text) {
        line.say(text);
    }

    /** Makes way for other output. */
    void clear() {
        line.clear();
    }
}
