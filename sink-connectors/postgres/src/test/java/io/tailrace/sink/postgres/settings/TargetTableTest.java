package io.tailrace.sink.postgres.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SourceTable;
import org.junit.jupiter.api.Test;

class TargetTableTest {
    @Test
    void aPlaceLeadsBackToItsTarget() {
        TargetTable target = new TargetTable(new SourceTable("shop", "orders"), "a\".\"b", "c\" (of d.e)");

        assertThat(TargetTable.at(target.place())).isEqualTo(target);
    }
}
