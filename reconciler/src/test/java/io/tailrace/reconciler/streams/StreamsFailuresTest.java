package io.tailrace.reconciler.streams;

import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.reconciler.task.Simulation;
import io.tailrace.registry.RegistryUnavailableException;
import io.tailrace.support.errors.SetupException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.junit.jupiter.api.Test;

class StreamsFailuresTest {
    private final StreamsFailures failures = new StreamsFailures(new Simulation(1).environment);

    /** What reaches the handler that ends the process. */
    private final List<Throwable> deaths = new CopyOnWriteArrayList<>();

    /** As a stream thread does: it asks the handler, and then throws the error again. */
    private StreamThreadExceptionResponse failThread(Throwable cause) throws InterruptedException {
        StreamsException error = new StreamsException(cause);
        AtomicReference<StreamThreadExceptionResponse> response = new AtomicReference<>();
        Thread thread = new Thread(() -> {
            response.set(failures.handle(error));
            throw error;
        });
        thread.setUncaughtExceptionHandler((dead, thrown) -> deaths.add(thrown));
        thread.start();
        thread.join();
        return response.get();
    }

    @Test
    void aThreadThatIsReplacedDoesNotEndTheProcess() throws InterruptedException {
        assertThat(failThread(new RegistryUnavailableException("down"))).isEqualTo(REPLACE_THREAD);
        assertThat(failThread(new TimeoutException("down"))).isEqualTo(REPLACE_THREAD);

        assertThat(deaths).isEmpty();
        assertThat(failures.fatal()).isEmpty();
    }

    @Test
    void aCoordinatorThatIsLoadingIsAnOutage() throws InterruptedException {
        assertThat(failThread(new KafkaException(Errors.COORDINATOR_LOAD_IN_PROGRESS.message())))
                .isEqualTo(REPLACE_THREAD);
    }

    @Test
    void aDenialIsAnOutageOnlyForATablesTopic() throws InterruptedException {
        assertThat(failThread(new TopicAuthorizationException(Set.of(Simulation.ROWS))))
                .isEqualTo(REPLACE_THREAD);
        assertThat(failThread(new TopicAuthorizationException(Set.of(Simulation.CONTROL))))
                .isEqualTo(SHUTDOWN_CLIENT);
    }

    @Test
    void anyOtherFailureEndsItWithTheCauseThatNamesTheRemedy() throws InterruptedException {
        SetupException cause = new SetupException("Fix it.");

        assertThat(failThread(new KafkaException(cause))).isEqualTo(SHUTDOWN_CLIENT);
        assertThat(failures.fatal()).containsSame(cause);
        assertThat(deaths).hasSize(1);
    }
}
