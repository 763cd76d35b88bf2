package io.tailrace.sink.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.iceberg.upkeep.CompactionPlan.Candidate;
import io.tailrace.sink.iceberg.upkeep.CompactionPlan.Patience;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CompactionPlanTest {
    private static final long MB = 1 << 20;
    private static final long TARGET = 128 * MB;

    @Test
    void aLongSeriesOfSmallCommitsLeavesFewFilesAndRewritesEachRowAFewTimes() {
        List<Long> files = new ArrayList<>();
        long rewritten = 0;
        for (int commit = 0; commit < 2000; commit++) {
            files.add(MB);
            List<Long> merged = CompactionPlan.next(
                    files.stream()
                            .map(size -> new Candidate<>(size, size, 0, false))
                            .toList(),
                    TARGET,
                    Patience.USUAL);
            long bytes = merged.stream().mapToLong(Long::longValue).sum();
            if (bytes > 0) {
                merged.forEach(files::remove);
                files.add(bytes);
                rewritten += bytes;
            }
            assertThat(files)
                    .allMatch(size -> size <= TARGET)
                    .filteredOn(size -> size < TARGET / 2)
                    .hasSizeLessThan(10);
        }
        assertThat(rewritten).isLessThan(5 * 2000 * MB);
    }

    @Test
    void deletesAreWorthARewriteFromATenthOnOrWithAgeButNotWhileTheSinkIsBehind() {
        List<Candidate<String>> files = List.of(
                new Candidate<>("tidy", 90 * MB, 0.06, false),
                new Candidate<>("worn", 90 * MB, 0.2, false),
                new Candidate<>("aged", 40 * MB, 0.01, true));

        assertThat(CompactionPlan.next(files, TARGET, Patience.USUAL)).containsExactly("worn", "aged");
        assertThat(CompactionPlan.next(files, TARGET, Patience.BEHIND)).containsExactly("aged");
    }
}
