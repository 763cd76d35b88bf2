package io.tailrace.scylla.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.tailrace.scylla.task.TableRefusedException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class NodeSurveyTest {
    private static final UUID TABLE = new UUID(1, 1);
    private static final Supplier<List<Row>> NOTHING = List::of;
    private static final Supplier<List<Row>> DOWN = failing(new UnavailableException("no answer"));
    private static final Supplier<List<Row>> DENIES =
            failing(ScyllaConnection.explain(new InvalidQueryException(null, "unconfigured table t")));

    @Test
    void theLatestTruncationThatAnyNodeKnowsCounts() {
        assertThat(NodeSurvey.truncations(List.of(NOTHING, truncated(7), DOWN, truncated(5))))
                .isEqualTo(Map.of(TABLE, 7L));
    }

    @Test
    void silenceDoesNotPassForNoTruncation() {
        Supplier<List<Row>> refuses = failing(new TableRefusedException("no SELECT on system.truncated"));

        assertThatThrownBy(() -> NodeSurvey.truncations(List.of(refuses, DOWN))).hasMessageContaining("no SELECT");
        assertThatThrownBy(() -> NodeSurvey.truncations(List.of())).isInstanceOf(UnavailableException.class);
    }

    @Test
    void aTableIsGoneOnlyIfMostNodesDenyItAndNoneServesIt() {
        assertThat(NodeSurvey.provesAbsence(List.of(DENIES, DENIES, DOWN))).isTrue();
        assertThat(NodeSurvey.provesAbsence(List.of(DENIES, DENIES, NOTHING))).isFalse();
        assertThat(NodeSurvey.provesAbsence(List.of(DENIES, DOWN))).isFalse();
        assertThat(NodeSurvey.provesAbsence(List.of())).isFalse();
    }

    private static Supplier<List<Row>> failing(TailraceException failure) {
        return () -> {
            throw failure;
        };
    }

    private static Supplier<List<Row>> truncated(long millis) {
        return () -> List.of((Row) Proxy.newProxyInstance(
                Row.class.getClassLoader(),
                new Class<?>[] {Row.class},
                (row, method, arguments) -> method.getName().equals("getUuid") ? TABLE : (Object) (millis * 1000)));
    }
}
