package io.tailrace.admin.status;

import io.tailrace.pipeline.control.NodeFacts;
import java.util.List;
import java.util.Locale;

/** Quantities for people to read. */
public final class Units {
    private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB");

    private Units() {}

    public static String time(long millis) {
        long seconds = millis / 1000;
        if (seconds < 10) {
            return String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
        }
        if (seconds < 120) {
            return seconds + " s";
        }
        long minutes = seconds / 60;
        return minutes < 120 ? minutes + " min" : minutes < 48 * 60 ? minutes / 60 + " h" : minutes / (24 * 60) + " d";
    }

    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    public static String cdcRaw(NodeFacts facts) {
        return Math.round(100 * facts.cdcRawUse()) + "% of " + size(facts.cdcRawLimitBytes());
    }

    public static String size(long bytes) {
        int unit = 0;
        long amount = bytes;
        for (; amount >= 10 * 1024 && unit < SIZES.size() - 1; unit++) {
            amount /= 1024;
        }
        return amount + " " + SIZES.get(unit);
    }
}
