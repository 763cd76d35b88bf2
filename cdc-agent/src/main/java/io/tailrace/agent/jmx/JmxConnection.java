package io.tailrace.agent.jmx;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.rmi.MarshalledObject;
import java.rmi.NoSuchObjectException;
import java.rmi.RemoteException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.management.ObjectName;
import javax.management.remote.rmi.RMIConnection;
import javax.management.remote.rmi.RMIConnectionImpl_Stub;
import javax.management.remote.rmi.RMIServerImpl_Stub;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.config.types.Password;

/** Calls to a node's StorageService bean. Each has a deadline, can be interrupted, and fails with cause and remedy. */
@SuppressWarnings("TypeParameterUnusedInFormals") // The bean's interface fixes each type.
final class JmxConnection {
    static final String BEAN = "org.apache.cassandra.db:type=StorageService";
    private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(2);

    private final JmxSettings settings;
    private final Duration timeout;
    private final JmxSockets sockets;
    private final RMIConnection connection;

    JmxConnection(JmxSettings settings, Duration timeout) throws IOException {
        this.settings = settings;
        this.timeout = timeout;
        this.sockets = new JmxSockets(settings);
        try {
            connection = call("connect", timeout, this::logIn);
        } catch (IOException e) {
            sockets.close();
            throw e;
        }
    }

    private RMIConnection logIn() throws Exception {
        Password password = settings.password();
        String[] credentials = settings.user() == null
                ? null
                : new String[] {settings.user(), password == null ? "" : password.value()};
        RMIServerImpl_Stub server =
                new RMIServerImpl_Stub(sockets.reroute(sockets.registry().lookup("jmxrmi")));
        return new RMIConnectionImpl_Stub(sockets.reroute(server.newClient(credentials)));
    }

    <T> T get(String attribute) throws IOException {
        return get(BEAN, attribute);
    }

    <T> T get(String bean, String attribute) throws IOException {
        return get(bean, attribute, timeout);
    }

    @SuppressWarnings("unchecked")
    <T> T get(String bean, String attribute, Duration limit) throws IOException {
        return (T)
                call("read " + attribute, limit, () -> connection.getAttribute(new ObjectName(bean), attribute, null));
    }

    /** @param arguments strings, arrays of strings, and maps */
    Object invoke(String operation, Duration limit, Object... arguments) throws IOException {
        String[] signature = new String[arguments.length];
        for (int i = 0; i < arguments.length; i++) {
            signature[i] = (arguments[i] instanceof Map ? Map.class : arguments[i].getClass()).getName();
        }
        return call(
                "call " + operation,
                limit,
                () -> connection.invoke(
                        new ObjectName(BEAN), operation, new MarshalledObject<>(arguments), signature, null));
    }

    /** RMI has no timeouts for one connection and ignores interrupts, so the call gets a thread. */
    private <T> T call(String action, Duration limit, Callable<T> remote) throws IOException {
        FutureTask<T> task = new FutureTask<>(remote);
        Thread thread = new Thread(task, "tailrace-jmx");
        thread.setDaemon(true);
        thread.start();
        String failed = "Cannot " + action + " over JMX at " + settings.address() + ": ";
        try {
            return task.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new IOException(failed + explain(e), e.getCause());
        } catch (TimeoutException e) {
            sockets.close();
            throw new IOException(
                    failed + "no answer in " + limit.toSeconds()
                            + " s. Check that the node is healthy, and cassandra.jmx.host and cassandra.jmx.port.",
                    e);
        } catch (InterruptedException e) {
            sockets.close();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(failed + "interrupted.");
        }
    }

    private String explain(ExecutionException failure) {
        Throwable root = failure;
        boolean inTransport = false;
        boolean inTls = false;
        boolean refused = false;
        while (root.getCause() != null) {
            root = root.getCause();
            inTransport |= root instanceof RemoteException;
            inTls |= root instanceof SSLException;
            refused |= root instanceof SecurityException;
        }
        String cause = (root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage())
                .replaceFirst("[.!]?\\s*$", ". ");
        if (refused) {
            return cause + "Check cassandra.jmx.username and cassandra.jmx.password, and that user's permissions.";
        }
        if (root instanceof ConnectException
                || root instanceof UnknownHostException
                || root instanceof SocketTimeoutException) {
            return cause + "Check that the node is running, and cassandra.jmx.host and cassandra.jmx.port.";
        }
        if (root instanceof NoSuchObjectException) {
            return "the node has restarted, or dropped the idle connection. Try again.";
        }
        // Under TLS 1.3 the node refuses our certificate after our side of the handshake is done. Whether we then read
        // its alert or write to a closed socket is a race, so a broken socket gets the same advice.
        if (inTls || (settings.tls() != null && root instanceof SocketException)) {
            return cause + "Check cassandra.jmx.ssl.enabled, that each side trusts the other's certificate, and that"
                    + " the node's certificate names cassandra.jmx.host.";
        }
        return cause
                + (inTransport
                        ? "Check that the node is running, that cassandra.jmx.port is its JMX port, and that"
                                + " cassandra.jmx.ssl.enabled matches it."
                        : "See the node's log.");
    }

    void close() {
        try {
            call("disconnect", DISCONNECT_TIMEOUT, () -> {
                connection.close();
                return true;
            });
        } catch (IOException e) {
            // The node drops an idle connection by itself.
        } finally {
            sockets.close();
        }
    }
}
