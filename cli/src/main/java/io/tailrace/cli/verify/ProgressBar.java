package io.tailrace.cli.verify;

import io.tailrace.support.clocks.Interval;
import io.tailrace.verifier.result.ProgressListener;
import java.io.PrintStream;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Locale;

/** A bar that redraws itself on a terminal, and a line now and then anywhere else. */
final class ProgressBar implements ProgressListener {
    private static final int BAR = 20;
    /** A line that wraps cannot be drawn over. */
    private static final int MAX_WIDTH = 79;

    private static final String ERASE_LINE = "\r\u001b[K";

    private final PrintStream out;
    private final boolean isTerminal;
    private final InstantSource clock;
    private final Interval redraw;
    private boolean isDrawn;
    private String stage = "";
    private long stageBeganAt;

    ProgressBar(PrintStream out, boolean isTerminal, InstantSource clock) {
        this.out = out;
        this.isTerminal = isTerminal;
        this.clock = clock;
        this.redraw = new Interval(Duration.ofMillis(isTerminal ? 200 : 30_000));
        redraw.restart(clock.millis());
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
        if (!redraw.tick(clock.millis())) {
            return;
        }
        if (isTerminal) {
            out.print(ERASE_LINE + text.substring(0, Math.min(text.length(), MAX_WIDTH)));
            isDrawn = true;
        } else {
            out.println(text);
        }
        out.flush();
    }

    /** Makes way for other output. */
    void clear() {
        if (isDrawn) {
            out.print(ERASE_LINE);
            out.flush();
            isDrawn = false;
        }
    }
}
