package io.tailrace.support.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that a misspelt one was meant to be. */
public final class NameSuggestions {
    private NameSuggestions() {}

    /** The nearest of the names, if it is at most this many edits away. Case and the kind of separator are free. */
    public static Optional<String> nearest(String typed, Collection<String> names, int maxEdits) {
        String plain = plain(typed);
        return names.stream()
                .filter(name -> Math.abs(name.length() - plain.length()) <= maxEdits)
                .filter(name -> edits(plain, plain(name)) <= maxEdits)
                .min(Comparator.<String>comparingInt(name -> edits(plain, plain(name)))
                        .thenComparing(Comparator.naturalOrder()));
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
    }

    private static int edits(String from, String to) {
        int[] above = new int[to.length() + 1];
        for (int j = 0; j <= to.length(); j++) {
            above[j] = j;
        }
        for (int i = 1; i <= from.length(); i++) {
            int[] row = new int[to.length() + 1];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replace = above[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                row[j] = Math.min(replace, Math.min(above[j], row[j - 1]) + 1);
            }
            above = row;
        }
        return above[to.length()];
    }
}
