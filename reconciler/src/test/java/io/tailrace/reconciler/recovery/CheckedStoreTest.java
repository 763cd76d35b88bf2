package io.tailrace.reconciler.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckedStoreTest {
    private static final byte[] VALUE = {1};
    private static final Bytes KEY = Bytes.wrap(VALUE);

    private StoreRig rig;
    private CheckedStore store;

    @BeforeEach
    void open(@TempDir Path folder) {
        rig = new StoreRig(folder);
        store = rig.store;
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void itKeepsNoWriteThatKafkaHasNotCommitted() {
        store.put(KEY, VALUE);
        rig.isCommitted = false;

        assertThatThrownBy(() -> rig.commit(7)).isInstanceOf(TaskMigratedException.class);

        rig.reopen();
        assertThat(store.get(KEY)).isNull();
        assertThat(store.committedOffset(StoreRig.CHANGELOG)).isNull();
    }

    @Test
    void itTakesNoOffsetBeyondWhatItHasRestored() {
        rig.restore(3);
        rig.commit(3);

        assertThatThrownBy(() -> rig.commit(4)).isInstanceOf(TaskMigratedException.class);

        rig.reopen();
        rig.commit(3);
        assertThat(store.committedOffset(StoreRig.CHANGELOG)).isEqualTo(3);
    }

    @Test
    void aWipedOneDoesNotTakeTheOffsetOfItsFormerLife() {
        store.put(KEY, VALUE);
        rig.commit(7);
        store.commit(Map.of());
        rig.reopen();

        assertThatThrownBy(() -> rig.commit(7)).isInstanceOf(TaskMigratedException.class);
    }

    @Test
    void oneThatMayHaveMissedDeletesStartsAgainEmpty() {
        store.put(KEY, VALUE);
        rig.commit(7);
        rig.now = rig.now.plus(Duration.ofHours(25));
        rig.reopen();
        // Streams commits at each start, which makes nothing more recent.
        rig.commit(7);
        rig.reopen();
        assertThat(store.get(KEY)).as("while the changelog has nothing newer").isEqualTo(VALUE);

        assertThatThrownBy(() -> rig.restore(8)).isInstanceOf(TaskMigratedException.class);

        rig.reopen();
        assertThat(store.get(KEY)).isNull();
        assertThat(store.isRebuilt()).isTrue();
        rig.restore(8);
    }

    @Test
    void aStandbyThatKeepsUpStaysRecent() {
        for (int offset = 0; offset < 3; offset++) {
            rig.now = rig.now.plus(Duration.ofHours(23));
            rig.restore(offset);
            rig.commit(offset);
            rig.reopen();
        }

        assertThat(store.isRebuilt()).isFalse();
    }

    @Test
    void aStandbyThatWasCutOffStartsAgainEmpty() {
        rig.restore(1);
        rig.now = rig.now.plus(Duration.ofHours(25));

        assertThatThrownBy(() -> rig.restore(2)).isInstanceOf(TaskMigratedException.class);
    }
}
