package io.tailrace.pipeline.parked;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.topics.TopicNames;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

class ParkedPageTest {
    private static final int PAGE = 3;

    @Property(seed = "1", tries = 200)
    void smallPagesGiveTheLatestCopyOfEachLiveEntryOnce(@ForAll long seed) {
        Random random = new Random(seed);
        List<ConsumerRecord<byte[], byte[]>> topic = new ArrayList<>();
        Map<String, Parked> live = new HashMap<>();
        for (int offset = 0; offset < 60; offset++) {
            String origin = "origin " + random.nextInt(20);
            Parked parked = new Parked(Parked.Stage.AGENT, "why", "k", "t", origin, Instant.ofEpochMilli(offset));
            ProducerRecord<byte[], byte[]> sent =
                    parked.records(new TopicNames("cdc"), 2, new byte[1]).get(0);
            boolean removes = random.nextInt(3) == 0;
            var record = new ConsumerRecord<>(
                    "cdc-parked", sent.partition(), offset, sent.key(), removes ? null : sent.value());
            topic.add(record);
            if (removes) {
                live.remove(origin);
            } else {
                sent.headers().forEach(record.headers()::add);
                live.put(origin, parked);
            }
        }

        List<Parked> found = new ArrayList<>();
        Map<Integer, Long> from = Map.of(0, 0L, 1, 0L);
        while (!from.isEmpty()) {
            ParkedPage page = new ParkedPage(any -> true, PAGE);
            for (ConsumerRecord<byte[], byte[]> record : topic) {
                if (record.offset() >= from.getOrDefault(record.partition(), Long.MAX_VALUE)) {
                    page.take(record);
                }
            }
            assertThat(page.entries()).hasSizeLessThanOrEqualTo(PAGE).allSatisfy(entry -> found.add(entry.parked()));
            from = page.rest();
        }

        assertThat(found).containsExactlyInAnyOrderElementsOf(live.values());
    }
}
