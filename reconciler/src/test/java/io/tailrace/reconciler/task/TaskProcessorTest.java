package io.tailrace.reconciler.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.reconciler.output.Outgoing;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.junit.jupiter.api.Test;

class TaskProcessorTest {
    private final List<Punctuator> scheduled = new ArrayList<>();
    private final List<Integer> workers = new ArrayList<>();
    private int lives;

    /** As in Streams, a schedule lasts until it is cancelled. */
    @SuppressWarnings("unchecked")
    private final ProcessorContext<byte[], Outgoing> context =
            (ProcessorContext<byte[], Outgoing>) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {ProcessorContext.class},
                    (proxy, method, arguments) -> {
                        Punctuator punctuator = (Punctuator) arguments[2];
                        scheduled.add(punctuator);
                        return (Cancellable) () -> scheduled.remove(punctuator);
                    });

    @Test
    void aTaskWhoseTransactionWasAbortedDoesNoMoreWork() {
        TaskProcessor processor = new TaskProcessor(unused -> new Numbered(++lives));
        processor.init(context);
        processor.close();
        processor.init(context);

        scheduled.forEach(punctuator -> punctuator.punctuate(0));

        assertThat(workers).containsExactly(2);
    }

    private final class Numbered implements TaskProcessor.Task {
        private final int number;

        Numbered(int number) {
            this.number = number;
        }

        @Override
        public void process(ConsumerRecord<byte[], byte[]> record) {}

        @Override
        public void work(Duration timeBox) {
            workers.add(number);
        }

        @Override
        public void close() {}
    }
}
