package io.tailrace.sink.common.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.Test;

class PromptCommitsTest {
    private long now;
    private final List<String> calls = new ArrayList<>();
    private final PromptCommits commits = new PromptCommits(() -> Instant.ofEpochMilli(now));
    private final SinkTaskContext context = (SinkTaskContext) Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SinkTaskContext.class},
            (proxy, method, arguments) -> calls.add(method.getName() + (arguments == null ? "" : " " + arguments[0])));

    private List<String> put(long at, boolean hadRecords) {
        now = at;
        calls.clear();
        commits.afterPut(context, hadRecords);
        return calls;
    }

    @Test
    void commitsAtMostOnceASecondAndAlwaysAfterTheLastRecord() {
        assertThat(put(5000, false)).isEmpty();
        assertThat(put(5100, true)).containsExactly("requestCommit");
        assertThat(put(5400, true)).isEmpty();
        assertThat(put(5500, false)).isEmpty();
        assertThat(put(6100, false)).containsExactly("requestCommit");
        assertThat(put(9000, false)).isEmpty();
    }
}
