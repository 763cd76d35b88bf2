package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;

import io.tailrace.sandbox.layout.Part;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(12)
@Tag("long")
class ReconcilerStartIT {
    @AfterAll
    static void stop() {
        Stack.stop();
    }

    @Test
    void itWaitsForTheRegistryAndKafka(@TempDir Path scratch) throws Exception {
        Stack.startInstead(options -> options.only(Part.KAFKA, Part.REGISTRY));
        Stack.sandbox().kill("registry");
        Stack.sandbox().kill("kafka");
        Path settings = Files.writeString(
                scratch.resolve("reconciler.properties"),
                Files.readString(Stack.sandbox().settingsFile())
                        + "\nstate.dir=state\nmetrics.port=-1\nkafka.request.timeout.ms=3000\n");
        try (Run reconciler = Run.start(scratch, "reconciler", "--config", settings)) {
            awaitLog(reconciler, "Cannot reach the schema registry");
            Stack.sandbox().restart("registry");
            awaitLog(reconciler, "Kafka at " + Stack.endpoints().kafka() + " does not answer");
            Stack.sandbox().restart("kafka");
            awaitLog(reconciler, "Reconciler is running");
        }
    }

    private static void awaitLog(Run run, String text) {
        SOON.until(() -> (run.outSoFar() + run.errSoFar()).contains(text));
    }
}
