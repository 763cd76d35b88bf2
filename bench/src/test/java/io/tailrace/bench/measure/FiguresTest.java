package io.tailrace.bench.measure;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FiguresTest {
    @Test
    void aTargetIsJudgedByTheMedianAndTheRangeIsShown() {
        Figures figures = new Figures(line -> {});
        for (double value : new double[] {9.126, 4.004, 4.999}) {
            figures.add("ratio", value, Figures.Target.atLeast(5));
            figures.add("rate", value * 10_000, Figures.Target.atMost(50_000));
        }

        assertThat(figures.table().lines().skip(2))
                .containsExactly(
                        "| ratio | 5 | 4 to 9.13 | at least 5: **missed** |",
                        "| rate | 50,000 | 40,000 to 91,300 | at most 50,000 |");
    }

    @Test
    void theMedianOfTwoRunsLiesBetweenThem() {
        Figures figures = new Figures(line -> {});
        figures.add("cost", 1);
        figures.add("cost", 2);

        assertThat(figures.table()).contains("| cost | 1.5 | 1 to 2 |");
    }
}
