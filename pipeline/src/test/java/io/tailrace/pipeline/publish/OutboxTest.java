package io.tailrace.pipeline.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchException;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

/** <b>Acknowledged first.</b> */
class OutboxTest {
    private final MockProducer<byte[], byte[]> kafka =
            new MockProducer<>(false, null, new ByteArraySerializer(), new ByteArraySerializer());
    private final Outbox<String> outbox = new Outbox<>(kafka);
    private long now;

    private void send(String topic) {
        outbox.send(new ProducerRecord<>(topic, new byte[0]));
        outbox.seal("after " + topic);
    }

    @Test
    void aRefusedWriteHoldsBackAllLaterProgressAndForbidsItsTopicForAWhile() {
        List.of("a", "b", "c").forEach(this::send);
        assertThat(outbox.nextAcknowledged()).isNull();

        kafka.completeNext();
        kafka.errorNext(new TopicAuthorizationException(Set.of("b")));
        kafka.completeNext();
        assertThat(outbox.nextAcknowledged()).isEqualTo("after a");
        assertThat(outbox.nextAcknowledged()).isNull();

        ForbiddenTopics forbidden = new ForbiddenTopics(() -> Instant.ofEpochMilli(now));
        forbidden.note(catchException(() -> send("d")));
        assertThat(List.of("a", "b", "c", "d")).filteredOn(forbidden::contains).containsExactly("b");
        now += 20_000;
        assertThat(forbidden.contains("b")).isFalse();
    }

    @Test
    void anAbortFailsWhatWaitsAndWhatFollowsUntilTheOutboxIsClosed() {
        Set<Runnable> triggers = new HashSet<>();
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>("t", 0, new byte[1], new byte[1]);
        outbox.abortBy(triggers, "the topic is another");
        outbox.send(record);
        outbox.seal("stuck");

        triggers.forEach(Runnable::run);

        assertThat(kafka.closed()).isTrue();
        assertThat(outbox.nextAcknowledged()).isNull();
        assertThatThrownBy(() -> outbox.send(record)).hasMessageContaining("the topic is another");
        outbox.close();
        assertThat(triggers).isEmpty();
    }
}
