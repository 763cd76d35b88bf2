package io.tailrace.verifier.result;

import java.io.PrintWriter;
import java.time.InstantSource;

/** A bar that redraws itself on a terminal, and a line now and then anywhere else. */
public final class ProgressBar {
    private static final int BAR = 20;
    /** A line that wraps cannot be drawn over. */
    private static final int MAX_WIDTH = 79;

    private static final String ERASE_LINE = "\r\u001b[K";

    private final PrintWriter out;
    private final boolean isTerminal;
    private final InstantSource clock;
    private final long intervalMillis;
    private long shownAt;
    private boolean isDrawn;
    private String stage = "";
    private long stageBeganAt;

    public ProgressBar(PrintWriter out, boolean isTerminal, InstantSource clock) {
        this.out = out;
        this.isTerminal = isTerminal;
        this.clock = clock;
        this.intervalMillis = isTerminal ? 200 : 30_000;
        this.shownAt = clock.millis();
    }

    /** @param done from 0 to 1, or negative if that is not known */
    public void show(String what, double done, long count) {
        if (!what.equals(stage)) {
            stage = what;
            stageBeganAt = clock.millis();
        }
        int filled = (int) (done * BAR);
        long seconds = done < 0.01 ? 0 : (long) ((clock.millis() - stageBeganAt) * (1 - done) / done / 1000);
        say((done < 0 ? "" : "[" + "#".repeat(filled) + "-".repeat(BAR - filled) + "] " + (int) (done * 100) + "% ")
                + what + " " + VerifyReport.number(count)
                + (seconds == 0 ? "" : ", " + (seconds < 120 ? seconds + " s" : seconds / 60 + " min") + " left"));
    }

    public void say(String text) {
        if (Math.abs(clock.millis() - shownAt) < intervalMillis) {
            return;
        }
        shownAt = clock.millis();
        if (isTerminal) {
            out.print(ERASE_LINE + text.substring(0, Math.min(text.length(), MAX_WIDTH)));
            isDrawn = true;
        } else {
            out.println(text);
        }
        out.flush();
    }

    /** Makes way for other output. */
    public void clear() {
        if (isDrawn) {
            out.print(ERASE_LINE);
            out.flush();
            isDrawn = false;
        }
    }
}
