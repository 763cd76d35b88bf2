package io.tailrace.support.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.internals.KafkaThread;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadGuardTest {
    /** A service whose main thread would wait for ever. */
    static final class Service {
        private Service() {}

        public static void main(String[] arguments) throws InterruptedException {
            Runnable failure = () -> {
                while (Thread.currentThread() instanceof KafkaThread own
                        && !own.getUncaughtExceptionHandler().equals(Thread.getDefaultUncaughtExceptionHandler())) {
                    Thread.onSpinWait();
                }
                throw new StackOverflowError();
            };
            ThreadGuard.install();
            (arguments[0].equals("kafka") ? KafkaThread.daemon("sender", failure) : new Thread(failure)).start();
            new CountDownLatch(1).await();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"own", "kafka"})
    void aThreadThatDiesEndsTheProcess(String kind) throws Exception {
        Process service = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Service.class.getName(),
                        kind)
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(service.waitFor(25, TimeUnit.SECONDS)).isTrue();
            assertThat(service.exitValue()).isEqualTo(1);
            assertThat(service.inputReader().lines()).noneMatch(line -> line.contains("main class"));
        } finally {
            service.destroyForcibly();
        }
    }
}
