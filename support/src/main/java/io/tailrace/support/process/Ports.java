package io.tailrace.support.process;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Finds and probes loopback ports. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    // Below the range that the kernel gives to outgoing connections, one of which could take a stopped server's port.
    private static final int FIRST = 20_000;
    private static final int END = 32_000;
    private static final int ATTEMPTS = 1_000;

    private Ports() {}

    public static List<Integer> choose(int count) {
        List<Integer> ports = ThreadLocalRandom.current()
                .ints(ATTEMPTS, FIRST, END)
                .distinct()
                .filter(port -> isFree(Ports.loopback(port)))
                .limit(count)
                .boxed()
                .toList();
        if (ports.size() < count) {
            throw new SetupException("Found no free ports on " + HOST + ". Check that loopback is up.");
        }
        return ports;
    }

    @SuppressWarnings("AddressSelection") // Servers bind this literal, and the JVM's loopback may be that of IPv6.
    public static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(HOST, port);
    }

    public static boolean isListening(InetSocketAddress address) {
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(address, 1_000);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    public static boolean isFree(InetSocketAddress address) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.setReuseAddress(true);
            socket.bind(address);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
