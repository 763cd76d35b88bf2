package io.tailrace.cli.common;

import io.tailrace.support.clocks.Interval;
import java.io.Console;
import java.io.PrintStream;
import java.time.Duration;
import java.time.InstantSource;

/** A line that redraws itself on a terminal, and is printed now and then anywhere else. */
public final class ProgressLine {
    /** A line that wraps cannot be drawn over. */
    private static final int MAX_WIDTH = 79;

    private static final String ERASE_LINE = "\r\u001b[K";

    private final PrintStream out;
    private final boolean isTerminal;
    private final InstantSource clock;
    private final Interval redraw;
    private boolean isDrawn;

    public ProgressLine(PrintStream out, boolean isTerminal, InstantSource clock) {
        this.out = out;
        this.isTerminal = isTerminal;
        this.clock = clock;
        this.redraw = new Interval(Duration.ofMillis(isTerminal ? 200 : 30_000));
        redraw.restart(clock.millis());
    }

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
    public void clear() {
        if (isDrawn) {
            out.print(ERASE_LINE);
            out.flush();
            isDrawn = false;
        }
    }

    /** From Java 22 on there may be a console without a terminal, and a method that tells. */
    @SuppressWarnings("SystemConsoleNull")
    public static boolean hasTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException olderJava) {
            return true;
        }
    }
}
