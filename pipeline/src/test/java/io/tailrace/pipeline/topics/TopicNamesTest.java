package io.tailrace.pipeline.topics;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;

class TopicNamesTest {
    private static final TopicNames NAMES = new TopicNames("cdc");

    @Test
    void aSuffixCountsWhereItsTopicExists() {
        TableName table = new TableName("a", "b_c");
        assertThat(NAMES.changes(table)).isEqualTo("cdc.a.b_c");

        TopicNames names = NAMES.among(List.of("cdc.a_b.c", "cdc.a.b_c-8c9527d0", "other.a.b_c-8c9527d0"));
        assertThat(names.changes(table)).isEqualTo("cdc.a.b_c-8c9527d0");
        assertThat(names.changes("a_b", "c")).isEqualTo("cdc.a_b.c");
        assertThat(names.hasClashed(table)).isTrue();
        assertThat(names.tableOf(names.changes(table))).isEqualTo(table);
        assertThat(names.rowsAfterClash(table)).isEqualTo("cdc-rows.a.b_c-8c9527d0");
    }

    @Test
    void onlyANameThatIsTooLongIsCutAndItStaysApart() {
        String fits = "t".repeat(249 - "cdc.k.".length());
        assertThat(NAMES.changes("k", fits)).isEqualTo("cdc.k." + fits);
        assertThat(NAMES.rows("k", fits)).hasSize(249).startsWith("cdc-rows.k.ttt");
        assertThat(NAMES.changes("k", fits + "a")).hasSize(249).isNotEqualTo(NAMES.changes("k", fits + "b"));
        assertThat(NAMES.isChanges(NAMES.changes("k".repeat(250), "t"))).isTrue();
    }

    @Test
    void theMarkerOfARepartitioningIsNoTablesTopic() {
        assertThat(NAMES.isOfATable(NAMES.repartition())).isFalse();
    }
}
