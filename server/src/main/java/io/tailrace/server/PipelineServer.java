package io.tailrace.server;

import io.tailrace.apply.connectors.Deployment;
import io.tailrace.apply.connectors.SecretPolicy;
import io.tailrace.apply.connectors.WantedConnector;
import io.tailrace.apply.file.PipelineFile;
import io.tailrace.server.services.ConnectService;
import io.tailrace.server.services.ConsoleService;
import io.tailrace.server.services.KafkaService;
import io.tailrace.server.services.ReconcilerService;
import io.tailrace.server.services.RegistryService;
import io.tailrace.server.services.Service;
import io.tailrace.server.services.Supervisor;
import io.tailrace.server.setup.Listening;
import io.tailrace.server.setup.ServerFolder;
import io.tailrace.server.setup.ServerSetup;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.metrics.ThreadGuard;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code tailrace server}: the reconciler, the console, and whichever of Kafka, the registry and Connect the pipeline file does not name. */
public final class PipelineServer {
    private static final Logger LOG = LoggerFactory.getLogger(PipelineServer.class);
    private static final Duration STARTING_TICK = Duration.ofMillis(250);
    private static final Duration TICK = Duration.ofSeconds(1);

    private PipelineServer() {}

    /**
     * Runs until the process is told to stop.
     *
     * @param settings see {@link ExtraSettings}
     * @throws SetupException for what is wrong before anything has run
     */
    public static void run(Path dir, Path pipeline, Listening listening, Map<String, String> settings)
            throws InterruptedException {
        ThreadGuard.install();
        PipelineFile file = PipelineFile.read(pipeline);
        try (ServerFolder folder = ServerFolder.open(dir)) {
            ServerSetup setup = ServerSetup.prepare(folder, listening, file, settings);
            Deployment deployment = Deployment.of(setup.commandFile(), setup.commandSettings());
            // A reference that cannot be filled in shows now, and not once the servers have started.
            WantedConnector.allOf(
                    file, deployment, setup.runsConnect() ? new SecretPolicy.InClear() : new SecretPolicy.ByWorker());
            try (Supervisor supervisor = supervisorOf(setup)) {
                Runtime.getRuntime().addShutdownHook(new Thread(supervisor::close, "server-stop"));
                supervisor.takeOver();
                LOG.info(
                        "Starting. Give each agent {}, and the commands {}",
                        folder.dir().resolve(ServerSetup.AGENT_FILE),
                        setup.commandFile());
                while (!supervisor.step()) {
                    Thread.sleep(STARTING_TICK.toMillis());
                }
                setup.tieRegistryToKafka();
                LOG.info(
                        "The console is at {} with the login token in {}",
                        listening.console(),
                        folder.dir().resolve("console").resolve(ConsoleService.TOKEN_FILE));
                supervise(supervisor, new SinkKeeper(file, deployment));
            }
        } catch (IOException e) {
            throw new SetupException(
                    "Cannot use " + dir + " for a server (" + e + "). Give a folder that this user can write to.", e);
        }
    }

    private static Supervisor supervisorOf(ServerSetup setup) throws IOException {
        List<Service> stores = new ArrayList<>();
        List<Service> clients = new ArrayList<>(List.of(new ReconcilerService(setup), new ConsoleService(setup)));
        if (setup.runsKafka()) {
            stores.add(new KafkaService(setup));
        }
        if (setup.runsRegistry()) {
            stores.add(new RegistryService(setup));
        }
        if (setup.runsConnect()) {
            clients.add(new ConnectService(setup));
        }
        return new Supervisor(setup.folder(), stores, clients);
    }

    /** The sinks have a thread of their own, since a request to Connect may wait for a process that has yet to be restarted. */
    private static void supervise(Supervisor supervisor, SinkKeeper sinks) throws InterruptedException {
        Thread keeper = new Thread(
                () -> {
                    while (true) {
                        LockSupport.parkNanos(sinks.pass().toNanos());
                    }
                },
                "sink-keeper");
        keeper.setDaemon(true);
        keeper.start();
        while (true) {
            supervisor.step();
            Thread.sleep(TICK.toMillis());
        }
    }
}
