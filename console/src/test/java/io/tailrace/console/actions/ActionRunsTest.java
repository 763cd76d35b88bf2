package io.tailrace.console.actions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tailrace.support.errors.UnavailableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ActionRunsTest {
    private final ActionRuns runs = new ActionRuns();

    private ActionRun.View start(String table, Function<ActionRun, String> work) {
        return runs.start(new ActionRequest("verify", table, "", List.of()), new ActionPlan("", List.of(), true, work));
    }

    private ActionRun.View awaitNewest(String state) {
        return await().until(
                        () -> runs.list().actions().get(0), run -> run.state().equals(state));
    }

    @Test
    void aSecondClickStartsNothingAndAComparisonCanBeStopped() {
        Function<ActionRun, String> endless = run -> {
            while (true) {
                run.show("rows", 0.5, 7);
                LockSupport.parkNanos(1_000_000);
            }
        };
        long id = start("a.b", endless).id();
        assertThat(start("a.b", endless).id()).isEqualTo(id);
        await().until(() -> runs.list().actions().get(0).stoppable());
        assertThat(runs.list().actions().get(0).done()).isEqualTo(0.5);
        runs.stop(Long.toString(id));
        assertThat(awaitNewest("stopped").stoppable()).isFalse();
    }

    @Test
    void theEndSaysHowItWent() {
        start("a.b", run -> run.warn("Rows differ."));
        assertThat(awaitNewest("warning").message()).isEqualTo("Rows differ.");
        start("a.c", run -> {
            throw new UnavailableException("Kafka is down.");
        });
        assertThat(awaitNewest("failed").message()).isEqualTo("Kafka is down.");
    }

    @Test
    void oneActionAtATimeControlsASinkAndWaitingResyncsBlockNoOtherKind() {
        CompletableFuture<String> end = new CompletableFuture<>();
        ActionPlan waiting = new ActionPlan("", List.of(), false, run -> end.join());
        IntStream.range(0, 8)
                .forEach(table -> runs.start(new ActionRequest("resync", "a.t" + table, "", List.of()), waiting));
        runs.start(new ActionRequest("replay", "a.b", "pg", List.of()), waiting);
        runs.start(new ActionRequest("pause", "", "redis", List.of()), waiting);

        assertThatThrownBy(() -> runs.start(new ActionRequest("replay", "a.c", "pg", List.of()), waiting))
                .hasMessageContaining("stopping or starting pg");
        assertThatThrownBy(() -> runs.start(new ActionRequest("resync", "a.b", "", List.of()), waiting))
                .hasMessageContaining("8 such actions");
        end.complete("");
    }
}
