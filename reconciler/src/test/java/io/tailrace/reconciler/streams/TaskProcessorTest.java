package io.tailrace.reconciler.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.reconciler.task.Simulation;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueStore;
import org.junit.jupiter.api.Test;

class TaskProcessorTest {
    private final List<Punctuator> scheduled = new ArrayList<>();

    /** As in Streams, a schedule lasts until it is cancelled. */
    @SuppressWarnings("unchecked")
    private final ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context =
            (ProcessorContext<byte[], ProducerRecord<byte[], byte[]>>) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {ProcessorContext.class},
                    (proxy, method, arguments) -> switch (method.getName()) {
                        case "getStateStore" -> new InMemoryKeyValueStore(ReconcilerTopology.STORE);
                        case "taskId" -> new TaskId(0, 0);
                        default -> schedule((Punctuator) arguments[2]);
                    });

    private Cancellable schedule(Punctuator punctuator) {
        scheduled.add(punctuator);
        return () -> scheduled.remove(punctuator);
    }

    @Test
    void aTaskWhoseTransactionWasAbortedDoesNoMoreWork() {
        TaskProcessor processor = new TaskProcessor(new Simulation(1).environment);
        processor.init(context);
        Punctuator first = scheduled.get(0);
        processor.close();
        processor.init(context);

        assertThat(scheduled).hasSize(1).doesNotContain(first);
    }
}
