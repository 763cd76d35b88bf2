package io.tailrace.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.verifier.VerifyOptions;
import io.tailrace.verifier.result.Difference;
import io.tailrace.verifier.result.VerifyResult;
import io.tailrace.verifier.result.VerifyResult.Verdict;
import io.tailrace.verifier.result.WrongRows;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class VerifyReportTest {
    private final StringWriter out = new StringWriter();

    private int report(boolean asJson, Verdict... verdicts) {
        VerifyOptions options =
                new VerifyOptions(List.of(), List.of(), List.of(), 1, 1, "ALL", Duration.ZERO, 1, false);
        VerifyReport report = new VerifyReport(new PrintWriter(out), asJson, options);
        WrongRows wrong = new WrongRows(1);
        wrong.add(() -> "{\"id\":1}", new Difference(Difference.Kind.DIFFERENT, List.of("v"), ""));
        wrong.add(() -> "{\"id\":2}", new Difference(Difference.Kind.MISSING, List.of(), ""));
        for (Verdict verdict : verdicts) {
            report.add(new VerifyResult("k.t", "pg", verdict, "", 1200, 0, false, wrong, new WrongRows(1)));
        }
        return report.finish();
    }

    @Test
    void aDifferenceOutweighsWhatIsUnknownAndNothingComparedIsUnknown() {
        assertThat(report(false, Verdict.DIFFERENT, Verdict.UNKNOWN)).isEqualTo(1);
        assertThat(report(false, Verdict.REPAIRED, Verdict.UNKNOWN)).isEqualTo(2);
        assertThat(report(false, Verdict.REPAIRED, Verdict.SKIPPED)).isZero();
        assertThat(report(false, Verdict.SKIPPED)).isEqualTo(2);
        assertThat(report(false)).isEqualTo(2);
    }

    @Test
    void theTextNamesTheFirstKeys() {
        report(false, Verdict.DIFFERENT);

        assertThat(out.toString()).isEqualTo("""
                k.t in pg: different, 1,200 rows compared
                  Found: 1 missing, 0 extra, 1 different
                    different {"id":1} in v
                    1 more: see --show
                Different. To fix it, run this again with --repair.
                """);
    }

    @Test
    void theJsonIsAsDocumented() throws IOException {
        report(true, Verdict.DIFFERENT);

        ObjectMapper json = new ObjectMapper();
        assertThat(json.readTree(out.toString())).isEqualTo(json.readTree("""
                {"version": 1, "verdict": "different", "sample_percent": 100.0, "results": [{
                  "table": "k.t", "sink": "pg", "verdict": "different", "note": "", "rows": 1200,
                  "never_at_rest": 0, "resynced": false,
                  "found": {"missing": 1, "extra": 0, "different": 1,
                            "rows": [{"key": {"id": 1}, "kind": "different", "columns": ["v"], "note": ""}]},
                  "left": {"missing": 0, "extra": 0, "different": 0, "rows": []}}]}"""));
    }
}
