package io.tailrace.it;

import static io.tailrace.it.TopicRig.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.process.Jvm;
import io.tailrace.support.process.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The pipeline and the commands on a Kafka 3.6 broker with a {@link ManagedPolicy}. Managed services run that release with ZooKeeper too. */
@Tag("long")
@EnabledIfSystemProperty(named = NodeMode.JAVA_11, matches = ".+")
class OlderBrokerIT {
    private static final String SERVER = "kafka-3.6";
    private static final String TABLE = "older.t";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path scratch;

    private Process zooKeeper;

    @AfterEach
    void stop() {
        Stack.stop();
        if (zooKeeper != null) {
            zooKeeper.destroyForcibly().onExit().join();
        }
    }

    @Test
    void withKraft() throws Exception {
        exercise(options -> options);
    }

    @Test
    void withZooKeeper() throws Exception {
        int port = Ports.choose(1).get(0);
        Path settings = Files.write(
                scratch.resolve("zoo.cfg"),
                List.of(
                        "dataDir=" + scratch.resolve("zoo"),
                        "clientPortAddress=" + Ports.HOST,
                        "clientPort=" + port,
                        "admin.enableServer=false"));
        List<String> main = List.of("org.apache.zookeeper.server.ZooKeeperServerMain", settings.toString());
        zooKeeper = Jvm.withClassPath(SERVER, Jvm.command(scratch, 128, main))
                .redirectErrorStream(true)
                .redirectOutput(scratch.resolve("zoo.log").toFile())
                .start();
        SOON.until(() -> Ports.isListening(Ports.loopback(port)));
        exercise(options -> options.setting(Part.KAFKA, "zookeeper.connect", Ports.HOST + ":" + port));
    }

    private void exercise(UnaryOperator<SandboxOptions> mode) throws Exception {
        Stack.startLean(options -> ManagedBrokerIT.managed(mode.apply(options.kafkaServer(SERVER))));
        assertThat(Files.readString(Stack.sandbox().log("kafka"))).contains("Kafka version: 3.6.");
        Stack.createKeyspace("older", 1);
        Stack.source().changeSchema("CREATE TABLE " + TABLE + " (p int PRIMARY KEY, v text)");
        TopicRig.write(TABLE, 30, "in a snapshot");
        Stack.source().changeSchema("ALTER TABLE " + TABLE + " WITH cdc = true");
        TopicRig.awaitInPostgres(TABLE, 30, "in a snapshot");

        // An open transaction is left behind, and the state comes back from the changelog.
        TopicRig.write(TABLE, 30, "before a kill");
        Stack.sandbox().kill("reconciler");
        Stack.empty(Stack.sandbox().folder("reconciler").resolve("state"));
        Stack.execute("DELETE FROM " + TABLE + " WHERE p = 0");
        Stack.sandbox().restart("reconciler");
        TopicRig.awaitInPostgres(TABLE, 29, "before a kill");
        try (RowHistory history = new RowHistory("cdc-rows." + TABLE)) {
            assertThat(history.rows()).hasSize(29);
        }

        TopicRig.delete("cdc-rows." + TABLE);
        TopicRig.write(TABLE, 20, "in a new topic");
        TopicRig.awaitInPostgres(TABLE, 20, "in a new topic");
        assertThat(TopicRig.awaitFilled("cdc-rows." + TABLE)).hasSize(30);

        TopicRig.tailrace(scratch, "repartition", "--partitions", 2).assertStatus(0);
        TopicRig.write(TABLE, 10, "in two partitions");
        TopicRig.tailrace(scratch, "wait").assertStatus(0);
        Stack.awaitEqual("older");
        assertThat(TopicRig.tailrace(scratch, "verify").assertStatus(0).out()).contains("equal");
        assertThat(TopicRig.tailrace(scratch, "status").assertStatus(0).out())
                .containsPattern("sink postgres +running");
        TopicRig.tailrace(scratch, "doctor").assertStatus(0);
    }
}
