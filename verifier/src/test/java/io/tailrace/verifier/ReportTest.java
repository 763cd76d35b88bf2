package io.tailrace.verifier;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.connect.ConnectorInfo;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final TableName TABLE = new TableName("k", "t");
    private static final ConnectorInfo.State RUNNING = new ConnectorInfo.State("RUNNING", "");
    private static final Sink SINK =
            new Sink(new ConnectorInfo("s", "sink", Map.of(), RUNNING, List.of(RUNNING)), null, "", true);

    private static Options options(List<String> tables, List<String> sinks) {
        return new Options(tables, sinks, List.of(), 1, 1, "ALL", Duration.ZERO, 0, false);
    }

    private static int statusBesideAnEqualTable(Options options, Result other) {
        Report report = new Report(new PrintWriter(Writer.nullWriter()), false, options);
        report.add(new Check(SINK, 0).result(TABLE, false));
        report.add(other);
        return report.finish();
    }

    private static int statusWithATableInNoSink(Options options) {
        return statusBesideAnEqualTable(
                options, Result.notCompared(TABLE, null, "", options.asksAboutEveryTableFound()));
    }

    @Test
    void aRowThatWasNeverSeenRightIsNotEqual() {
        Check check = new Check(SINK, 0);
        check.countChanging();

        assertThat(statusBesideAnEqualTable(options(List.of(), List.of()), check.result(TABLE, false)))
                .isEqualTo(Report.UNKNOWN);
    }

    @Test
    void aTableThatIsComparedWithNothingIsNotEqualUnlessOnlyOtherSinksWereAskedAbout() {
        assertThat(statusWithATableInNoSink(options(List.of(), List.of()))).isEqualTo(Report.UNKNOWN);
        assertThat(statusWithATableInNoSink(options(List.of("k.t"), List.of("s"))))
                .isEqualTo(Report.UNKNOWN);
        assertThat(statusWithATableInNoSink(options(List.of(), List.of("s")))).isEqualTo(Report.EQUAL);
    }
}
