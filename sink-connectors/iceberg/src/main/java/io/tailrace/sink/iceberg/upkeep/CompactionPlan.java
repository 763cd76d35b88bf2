package io.tailrace.sink.iceberg.upkeep;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Chooses the next files to become one. */
final class CompactionPlan {
    /**
     * How untidy a table may get.
     *
     * @param deletedShare of a file's rows, from which it is rewritten
     * @param smallFiles of a like size, from which they are merged
     */
    record Patience(double deletedShare, int smallFiles) {
        static final Patience USUAL = new Patience(0.07, 4);

        /** New rows come first while the sink is behind. */
        static final Patience BEHIND = new Patience(0.5, 32);
    }

    /** @param mustGo whether it is old, and holds something that was deleted */
    record Candidate<T>(T file, long bytes, double deletedShare, boolean mustGo) {
        long liveBytes() {
            return (long) (bytes * (1 - deletedShare));
        }
    }

    /** Any smaller file costs as much to open. */
    private static final long LEAST_BYTES = 256 << 10;

    private CompactionPlan() {}

    /**
     * A small file is merged only with others that weigh as much together, so a row is rewritten a few times on its way to a full
     * file. Empty if nothing is worth it.
     *
     * @param files that may be merged with each other
     */
    static <T> List<T> next(List<Candidate<T>> files, long targetBytes, Patience patience) {
        List<Candidate<T>> bySize = files.stream()
                .sorted(Comparator.comparingLong(Candidate::liveBytes))
                .toList();
        List<Candidate<T>> chosen = new ArrayList<>();
        long bytes = 0;
        for (Candidate<T> file : files.stream()
                .sorted(Comparator.comparingDouble(file -> -file.deletedShare()))
                .toList()) {
            if ((file.mustGo() || file.deletedShare() >= patience.deletedShare())
                    && (chosen.isEmpty() || bytes + file.liveBytes() <= targetBytes)) {
                chosen.add(file);
                bytes += file.liveBytes();
            }
        }
        List<Candidate<T>> small = new ArrayList<>();
        int balanced = 0;
        long weight = bytes;
        for (Candidate<T> file : bySize) {
            if (!chosen.contains(file)
                    && file.liveBytes() < targetBytes / 2
                    && bytes + file.liveBytes() <= targetBytes) {
                small.add(file);
                balanced = file.liveBytes() <= Math.max(LEAST_BYTES, weight) ? small.size() : balanced;
                bytes += file.liveBytes();
                weight += Math.max(LEAST_BYTES, file.liveBytes());
            }
        }
        if (!chosen.isEmpty() || balanced >= patience.smallFiles()) {
            chosen.addAll(small.subList(0, balanced));
        }
        return chosen.stream().map(Candidate::file).toList();
    }
}
