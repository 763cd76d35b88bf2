package io.tailrace.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.common.rows.SourceTable;
import org.junit.jupiter.api.Test;

class TargetTest {
    @Test
    void aPlaceLeadsBackToItsTarget() {
        Target target = new Target(new SourceTable("shop", "orders"), "a\".\"b", "c\" (of d.e)");

        assertThat(Target.at(target.place())).isEqualTo(target);
    }
}
