package io.tailrace.agent.jmx;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.rmi.Remote;
import java.rmi.registry.LocateRegistry;
import java.rmi.registry.Registry;
import java.rmi.server.ObjID;
import java.rmi.server.RMIClientSocketFactory;
import java.rmi.server.RemoteObject;
import java.rmi.server.RemoteRef;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * The sockets of one JMX connection. RMI lets the server choose the client's socket factory, which can only use the
 * JVM's default TLS context, and whose sockets nobody can close. So each reference that the server hands out is rebuilt
 * around this factory. The password then goes only to the configured host, and with TLS never in the clear.
 */
final class JmxSockets implements RMIClientSocketFactory {
    private static final int CONNECT_TIMEOUT_MS = 10_000;
    private static final int WITH_FACTORY = 1;

    private final JmxSettings settings;
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();

    /** When a stub is collected, RMI tells the node that this JVM is done with its object, and the node hangs up. */
    private final Set<Remote> originals = ConcurrentHashMap.newKeySet();

    JmxSockets(JmxSettings settings) {
        this.settings = settings;
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        Socket socket = new Socket();
        open.removeIf(Socket::isClosed);
        open.add(socket);
        try {
            socket.connect(new InetSocketAddress(host, port), CONNECT_TIMEOUT_MS);
            SSLContext tls = settings.tls();
            if (tls == null) {
                return socket;
            }
            SSLSocket secure = (SSLSocket) tls.getSocketFactory().createSocket(socket, host, port, true);
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
            secure.startHandshake();
            return secure;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    Registry registry() throws IOException {
        return LocateRegistry.getRegistry(settings.host(), settings.port(), this);
    }

    /** The stub's object, reached through this factory. {@link RemoteObject} specifies the references' external form. */
    RemoteRef reroute(Remote stub) throws IOException, ClassNotFoundException {
        originals.add(stub);
        RemoteRef theirs = ((RemoteObject) stub).getRef();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        boolean hasFormat;
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            hasFormat = theirs.getRefClass(out).equals("UnicastRef2");
            theirs.writeExternal(out);
        }
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            boolean hasFactory = hasFormat && in.readByte() == WITH_FACTORY;
            in.readUTF();
            int port = in.readInt();
            if (hasFactory) {
                in.readObject();
            }
            return reference(port, ObjID.read(in));
        }
    }

    private RemoteRef reference(int port, ObjID id) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeByte(WITH_FACTORY);
            out.writeUTF(settings.host());
            out.writeInt(port);
            out.writeObject("stands for the factory");
            id.write(out);
            out.writeBoolean(false);
        }
        // A registry's stub is made without a call, and is the only public source of a reference to fill.
        RemoteRef ours = ((RemoteObject) registry()).getRef();
        ours.readExternal(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())) {
            {
                enableResolveObject(true);
            }

            @Override
            protected Object resolveObject(Object placeholder) {
                return JmxSockets.this;
            }
        });
        return ours;
    }

    /** Ends the calls under way. RMI may still open a socket later, to give up its references. */
    void close() {
        for (Socket socket : open) {
            try {
                socket.close();
            } catch (IOException e) {
                // It is of no more use either way.
            }
        }
    }
}
