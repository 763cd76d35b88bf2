package io.tailrace.core.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteSink;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The laws that make the pipeline <b>convergent</b>. */
class MergeLawsTest {
    @Property(seed = "1", tries = 3000)
    void mergeIsCommutative(@ForAll long seed) {
        RandomRows rows = new RandomRows(seed);
        Row a = rows.row();
        Row b = rows.row();
        assertThat(a.merge(b)).isEqualTo(b.merge(a));
    }

    @Property(seed = "2", tries = 3000)
    void mergeIsAssociative(@ForAll long seed) {
        RandomRows rows = new RandomRows(seed);
        Row a = rows.row();
        Row b = rows.row();
        Row c = rows.row();
        assertThat(a.merge(b).merge(c)).isEqualTo(a.merge(b.merge(c)));
    }

    @Property(seed = "3", tries = 3000)
    void mergeIsIdempotent(@ForAll long seed) {
        RandomRows rows = new RandomRows(seed);
        Row a = rows.row();
        Row merged = a.merge(rows.row());
        assertThat(merged.merge(merged)).isEqualTo(merged);
        assertThat(merged.merge(a)).isEqualTo(merged);
    }

    @Property(seed = "4", tries = 3000)
    void aRangeOrPartitionDeletionHidesTheSameWheneverItArrives(@ForAll long seed) {
        RandomRows rows = new RandomRows(seed);
        Row a = rows.row();
        Row b = rows.row();
        Deletion first = rows.deletion();
        Deletion second = rows.deletion();
        assertThat(a.under(first).merge(b).under(second).under(first))
                .isEqualTo(a.merge(b).under(second.merge(first)));
    }

    @Property(seed = "5", tries = 3000)
    void concealedRowsLiveAndDieLikeWholeOnes(@ForAll long seed) {
        RandomRows rows = new RandomRows(seed);
        Row a = rows.row();
        Row b = rows.row();
        Row concealed = conceal(a).merge(conceal(b));
        assertThat(concealed).isEqualTo(conceal(a.merge(b))).isEqualTo(conceal(concealed));
        for (long now = 99; now < 102; now++) {
            assertThat(concealed.isLive(name -> true, now)).isEqualTo(a.merge(b).isLive(name -> true, now));
        }
    }

    @Property(seed = "6", tries = 1000)
    void rowsSurviveBeingStored(@ForAll long seed) {
        RandomRows rows = new RandomRows(seed);
        Row row = rows.row().merge(rows.row());
        ByteSink out = new ByteSink();
        RowBytes.write(out, row);
        assertThat(RowBytes.read(out.toByteString().buffer())).isEqualTo(row);
    }

    private static Row conceal(Row row) {
        return row.mapColumns((name, data) -> data.conceal());
    }
}
