package io.tailrace.sink.postgres.settings;

import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.postgresql.ssl.WrappedFactory;

/**
 * Checks the server's certificate against the JVM's trust store, and its name. Left alone, the driver takes any
 * certificate, and its modes that check one refuse a server without TLS. The driver makes this class by its name.
 */
public final class CheckedSockets extends WrappedFactory {
    public CheckedSockets() {
        factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
    }

    @Override
    public Socket createSocket(Socket plain, String host, int port, boolean autoClose) throws IOException {
        SSLSocket socket = (SSLSocket) super.createSocket(plain, host, port, autoClose);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        return socket;
    }
}
