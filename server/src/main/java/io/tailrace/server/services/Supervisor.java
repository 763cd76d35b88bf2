package io.tailrace.server.services;

import io.tailrace.server.setup.Listening;
import io.tailrace.server.setup.ServerFolder;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.process.ChildProcess;
import io.tailrace.support.process.Ports;
import io.tailrace.support.process.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a server's processes running. One thread calls {@link #step}, and any may call {@link #close}. */
public final class Supervisor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final String KAFKA = "kafka";
    private static final List<List<String>> STOP_ORDER =
            List.of(List.of("reconciler", "connect", "console"), List.of(KAFKA, "registry"));
    private static final Duration GRACE = Duration.ofSeconds(40);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
    private static final Duration HEALTHY_RUN = Duration.ofMinutes(1);

    /** The exit status of Tailrace's services for a wrong setting. */
    private static final String BAD_INPUT = "status 2";

    private static final class Run {
        final Service service;
        boolean isLaunched;
        boolean isReady;
        boolean wasEverReady;
        Duration pause = Duration.ZERO;
        Deadline nextStart = Deadline.after(Duration.ZERO);
        Deadline healthyAt = Deadline.after(HEALTHY_RUN);

        Run(Service service) {
            this.service = service;
        }
    }

    private final ServerFolder folder;
    private final List<Run> stores;
    private final List<Run> clients;
    private boolean isClosed;

    /** @param clients start once all of the stores are ready */
    public Supervisor(ServerFolder folder, List<Service> stores, List<Service> clients) {
        this.folder = folder;
        this.stores = stores.stream().map(Run::new).toList();
        this.clients = clients.stream().map(Run::new).toList();
    }

    /** Stops what a killed server has left running, which may have other settings, and checks the ports. */
    public synchronized void takeOver() throws IOException {
        stopAll();
        for (Run run : all()) {
            for (InetSocketAddress address : run.service.listensOn()) {
                if (address.isUnresolved() || !Waiting.until(() -> Ports.isFree(address), Duration.ofSeconds(2))) {
                    throw new SetupException("The " + run.service.name + " process cannot listen on "
                            + Listening.join(address.getHostString(), address.getPort())
                            + ". Check that this machine has that address, and stop the program that uses the port or give --"
                            + run.service.name + "-port.");
                }
            }
        }
    }

    /**
     * Starts what does not run, and returns whether everything is ready.
     *
     * @throws SetupException if a process cannot be started for the first time, which trying again would not change
     */
    public synchronized boolean step() throws InterruptedException {
        if (isClosed) {
            return false;
        }
        for (Run run : all()) {
            try {
                look(run, stores.contains(run) || stores.stream().allMatch(store -> store.isReady));
            } catch (IOException e) {
                failed(run, e.toString(), true);
            }
        }
        return all().stream().allMatch(run -> run.isReady);
    }

    private void look(Run run, boolean mayStart) throws IOException, InterruptedException {
        Service service = run.service;
        ChildProcess process = service.process;
        if (!run.isLaunched) {
            if (mayStart && run.nextStart.hasPassed()) {
                launch(run);
            }
        } else if (process.find().isEmpty()) {
            // Connect has the same status when it gives up on a Kafka that is down for now.
            boolean hasBadInput = service instanceof ReconcilerService
                    && process.describeExit().endsWith(BAD_INPUT);
            failed(run, process.describeExit(), stores.contains(run) || hasBadInput);
        } else if (run.isReady) {
            tend(service);
        } else if (process.hasLogged(service.readyLine())) {
            LOG.info("{} is running", service.name);
            run.isReady = true;
            run.wasEverReady = true;
        }
    }

    private static void launch(Run run) throws IOException, InterruptedException {
        try {
            run.service.ensureTopics();
        } catch (TailraceException e) {
            failed(run, String.valueOf(e.getMessage()).replaceFirst("\\.$", ""), false);
            return;
        }
        run.service.process.beginRun();
        run.service.process.launch(run.service.prepare());
        run.isLaunched = true;
        run.healthyAt = Deadline.after(HEALTHY_RUN);
    }

    private static void tend(Service service) {
        try {
            service.tend();
        } catch (IOException e) {
            LOG.debug("Cannot look after the files of {}", service.name, e);
        }
    }

    private static void failed(Run run, String cause, boolean isFinalAtFirst) {
        Service service = run.service;
        if (!run.wasEverReady && isFinalAtFirst) {
            throw new SetupException(service.name + " did not start: " + cause + "." + service.process.quoteLog());
        }
        run.pause = run.healthyAt.hasPassed() && run.isReady
                ? Duration.ZERO
                : Collections.min(List.of(run.pause.multipliedBy(2).plusSeconds(1), LONGEST_PAUSE));
        LOG.warn(
                "{} has stopped: {}. Starting it again in {} s. See {}",
                service.name,
                cause,
                run.pause.toSeconds(),
                service.process.log());
        run.nextStart = Deadline.after(run.pause);
        run.isLaunched = false;
        run.isReady = false;
    }

    private List<Run> all() {
        return Stream.concat(stores.stream(), clients.stream()).toList();
    }

    /** Clients go first, so that they can still commit their work. */
    private void stopAll() throws IOException {
        for (List<String> names : STOP_ORDER) {
            List<ChildProcess> processes = new ArrayList<>();
            for (String name : names) {
                processes.add(all().stream()
                        .filter(run -> run.service.name.equals(name))
                        .map(run -> run.service.process)
                        .findAny()
                        .orElse(Service.processOf(folder, name)));
            }
            BooleanSupplier areGone =
                    () -> processes.stream().allMatch(process -> process.find().isEmpty());
            // Without its Kafka, a client has nothing to commit to, and would wait for it.
            boolean isInVain = !names.contains(KAFKA)
                    && stores.stream()
                            .anyMatch(store -> store.service.name.equals(KAFKA)
                                    && store.service.process.find().isEmpty());
            processes.forEach(process ->
                    process.find().ifPresent(isInVain ? ProcessHandle::destroyForcibly : ProcessHandle::destroy));
            if (!Waiting.until(areGone, GRACE)) {
                LOG.warn("Killing what has not stopped of {}", names);
                processes.forEach(process -> process.find().ifPresent(ProcessHandle::destroyForcibly));
                Waiting.until(areGone, GRACE);
            }
        }
    }

    @Override
    public synchronized void close() {
        if (!isClosed) {
            isClosed = true;
            try {
                stopAll();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
