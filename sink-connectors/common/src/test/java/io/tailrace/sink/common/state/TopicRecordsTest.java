package io.tailrace.sink.common.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TopicRecordsTest {
    @Test
    void aReplayRecordFromBeforeWatermarksOpensAndVouchesForNoRows() {
        ReplayRecord replay = TopicRecords.parse("""
                {"version":1,"connector":"c","topic":"t","id":"i","reason":"r","topicId":"x","partitions":4,"selection":"s",
                 "remade":false,"places":{"p":"1"},"stale":[],"round":0,"done":true}""", ReplayRecord.class);

        assertThat(replay)
                .isEqualTo(new ReplayRecord(
                        "c", "t", "i", "r", "x", 4, "s", false, false, Map.of("p", "1"), Set.of(), 0, true));
    }
}
