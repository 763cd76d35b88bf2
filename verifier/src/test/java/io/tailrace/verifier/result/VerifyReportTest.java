package io.tailrace.verifier.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.verifier.compare.SinkComparison;
import io.tailrace.verifier.sinks.VerifiedSink;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VerifyReportTest {
    private static final TableName TABLE = new TableName("k", "t");
    private static final ConnectorInfo.State RUNNING = new ConnectorInfo.State("RUNNING", "");
    private static final VerifiedSink SINK =
            new VerifiedSink(new ConnectorInfo("s", "sink", Map.of(), RUNNING, List.of(RUNNING)), null, "", true);

    private static VerifyOptions options(List<String> tables, List<String> sinks) {
        return new VerifyOptions(tables, sinks, List.of(), 1, 1, "ALL", Duration.ZERO, 0, false);
    }

    private static int statusBesideAnEqualTable(VerifyOptions options, VerifyResult other) {
        VerifyReport report = new VerifyReport(new PrintWriter(Writer.nullWriter()), false, options);
        report.add(new SinkComparison(SINK, 0).result(TABLE, false));
        report.add(other);
        return report.finish();
    }

    private static int statusWithATableInNoSink(VerifyOptions options) {
        return statusBesideAnEqualTable(
                options, VerifyResult.notCompared(TABLE, null, "", options.asksAboutEveryTableFound()));
    }

    @Test
    void aRowThatWasNeverSeenRightIsNotEqual() {
        SinkComparison check = new SinkComparison(SINK, 0);
        check.countChanging();

        assertThat(statusBesideAnEqualTable(options(List.of(), List.of()), check.result(TABLE, false)))
                .isEqualTo(VerifyReport.UNKNOWN);
    }

    @Test
    void aTableThatIsComparedWithNothingIsNotEqualUnlessOnlyOtherSinksWereAskedAbout() {
        assertThat(statusWithATableInNoSink(options(List.of(), List.of()))).isEqualTo(VerifyReport.UNKNOWN);
        assertThat(statusWithATableInNoSink(options(List.of("k.t"), List.of("s"))))
                .isEqualTo(VerifyReport.UNKNOWN);
        assertThat(statusWithATableInNoSink(options(List.of(), List.of("s")))).isEqualTo(VerifyReport.EQUAL);
    }
}
