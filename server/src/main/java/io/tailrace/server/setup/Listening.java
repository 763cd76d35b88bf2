package io.tailrace.server.setup;

import io.tailrace.support.errors.SetupException;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a server's Kafka and registry take connections. Connect, the console, Kafka's controller and the metrics stay on loopback.
 *
 * @param advertised the name by which clients reach the address
 */
public record Listening(
        String address, String advertised, int kafkaPort, int registryPort, int connectPort, int consolePort) {
    public static final String LOOPBACK = "127.0.0.1";

    /** @param advertised null for the address itself */
    public static Listening of(
            String address,
            @Nullable String advertised,
            int kafkaPort,
            int registryPort,
            int connectPort,
            int consolePort) {
        String own = host("--listen", address);
        if (advertised == null && own.matches("[0.:]+")) {
            throw new SetupException(
                    "With --listen " + own + ", give the name that agents reach this machine by in --advertise.");
        }
        Listening listening = new Listening(
                own,
                advertised == null ? own : host("--advertise", advertised),
                kafkaPort,
                registryPort,
                connectPort,
                consolePort);
        if (IntStream.of(kafkaPort, listening.controllerPort(), registryPort, connectPort, consolePort)
                        .filter(port -> port > 0 && port <= 0xffff)
                        .distinct()
                        .count()
                < 5) {
            throw new SetupException(
                    "Give four different ports from 1 to 65535, and keep the one after Kafka's free for its controller.");
        }
        return listening;
    }

    private static String host(String option, String typed) {
        String host = typed.strip()
                .replaceFirst("^\\[(.*)]$", "$1")
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^localhost$", LOOPBACK);
        if (!host.matches("[a-z0-9][a-z0-9.-]*|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*")) {
            throw new SetupException(option + " takes a host name or an IP address, without a port.");
        }
        return host;
    }

    /** Whether everything on the address needs TLS and a login. */
    public boolean isSecured() {
        return !address.equals(LOOPBACK) || !advertised.equals(LOOPBACK);
    }

    public int controllerPort() {
        return kafkaPort + 1;
    }

    public static String join(String host, int port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    public String kafka() {
        return join(advertised, kafkaPort);
    }

    public String registry() {
        return (isSecured() ? "https://" : "http://") + join(advertised, registryPort) + "/apis/ccompat/v7";
    }

    public String console() {
        return "http://" + join(LOOPBACK, consolePort);
    }

    public String connect() {
        return "http://" + join(LOOPBACK, connectPort);
    }
}
