package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertRulesTest {
    @TempDir
    Path scratch;

    @Test
    void theRulesPassTheirUnitTests() throws Exception {
        Deploy.promtool(scratch, "check config", Deploy.PROMETHEUS.resolve("prometheus.yml"))
                .assertStatus(0);
        Deploy.promtool(scratch, "test rules", Deploy.PROMETHEUS.resolve("alerts_test.yml"))
                .assertStatus(0);
    }

    @Test
    void everyAlertIsSeenToFireAndHasItsEntryInTheRunbook() throws Exception {
        Set<String> alerts = Deploy.find("- alert: (\\w+)", Deploy.alerts());
        String tests = Files.readString(Deploy.PROMETHEUS.resolve("alerts_test.yml"));

        assertThat(alerts).contains("TailraceCdcRawFilling");
        assertThat(Deploy.find("alertname: (\\w+)\\s+exp_alerts:\\s+- ", tests)).isEqualTo(alerts);
        assertThat(Deploy.find("(?m)^### (\\w+)$", Files.readString(Path.of("../docs/guides/runbook.md"))))
                .isEqualTo(alerts);
        assertThat(Deploy.find("runbook: docs/guides/runbook.md#(\\w+)", Deploy.alerts()))
                .hasSameElementsAs(alerts.stream()
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .toList());
    }

    @Test
    void everyQueryOfTheDashboardIsValid() throws Exception {
        StringBuilder rules = new StringBuilder("groups:\n- name: dashboard\n  rules:\n");
        int count = 0;
        for (String query : Deploy.dashboardQueries()) {
            rules.append("  - record: query" + count++ + "\n    expr: ")
                    .append(TextNode.valueOf(query.replaceAll("\\$__\\w+", "5m")))
                    .append('\n');
        }
        assertThat(count).isPositive();
        assertThat(Deploy.promtool(scratch, "check rules", Files.writeString(scratch.resolve("rules.yml"), rules))
                        .assertStatus(0)
                        .out())
                .contains(count + " rules found");
    }
}
