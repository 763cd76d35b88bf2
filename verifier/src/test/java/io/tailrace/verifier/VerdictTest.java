package io.tailrace.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.verifier.compare.SinkComparison;
import io.tailrace.verifier.result.VerifyResult;
import io.tailrace.verifier.result.VerifyResult.Verdict;
import io.tailrace.verifier.sinks.VerifiedSink;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VerdictTest {
    private static final TableName TABLE = new TableName("k", "t");
    private static final VerifiedSink SINK =
            new VerifiedSink(new ConnectorInfo("s", "sink", Map.of(), "RUNNING", List.of("RUNNING")), null, "", true);

    private static Verdict besideAnEqualTable(VerifyResult other) {
        SinkComparison equal = new SinkComparison(SINK, null, 0);
        return VerifyResult.overall(List.of(equal.result(TABLE, equal), other));
    }

    private static Verdict withATableInNoSink(List<String> tables, List<String> sinks) {
        VerifyOptions options = new VerifyOptions(tables, sinks, List.of(), 1, 1, "ALL", Duration.ZERO, 0, false);
        return besideAnEqualTable(VerifyResult.notCompared(TABLE, null, "", options.asksAboutEveryTableFound()));
    }

    @Test
    void aRowThatWasNeverSeenEqualIsNotEqual() {
        SinkComparison check = new SinkComparison(SINK, null, 0);
        check.countChanging();

        assertThat(besideAnEqualTable(check.result(TABLE, check))).isEqualTo(Verdict.UNKNOWN);
    }

    @Test
    void aTableThatIsComparedWithNothingIsNotEqualUnlessOnlyOtherSinksWereAskedAbout() {
        assertThat(withATableInNoSink(List.of(), List.of())).isEqualTo(Verdict.UNKNOWN);
        assertThat(withATableInNoSink(List.of("k.t"), List.of("s"))).isEqualTo(Verdict.UNKNOWN);
        assertThat(withATableInNoSink(List.of(), List.of("s"))).isEqualTo(Verdict.EQUAL);
    }
}
