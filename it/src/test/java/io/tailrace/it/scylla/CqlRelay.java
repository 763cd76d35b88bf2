package io.tailrace.it.scylla;

import com.datastax.oss.driver.internal.core.protocol.ByteBufPrimitiveCodec;
import com.datastax.oss.protocol.internal.Compressor;
import com.datastax.oss.protocol.internal.Frame;
import com.datastax.oss.protocol.internal.FrameCodec;
import com.datastax.oss.protocol.internal.Message;
import com.datastax.oss.protocol.internal.ProtocolConstants.Opcode;
import com.datastax.oss.protocol.internal.request.Query;
import com.datastax.oss.protocol.internal.response.result.Rows;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Stands between a driver and one node, in protocol 4, and changes queries and their rows on the way. */
final class CqlRelay implements AutoCloseable {
    /** What the node is asked in a query's place, and what becomes of its answer. */
    record Exchange(Query query, Function<Rows, Message> answer) {}

    private static final int HEADER = 9;
    private static final ByteBufPrimitiveCodec BYTES = new ByteBufPrimitiveCodec(new UnpooledByteBufAllocator(false));
    private static final FrameCodec<ByteBuf> AS_SERVER = FrameCodec.defaultServer(BYTES, Compressor.none());
    private static final FrameCodec<ByteBuf> AS_CLIENT = FrameCodec.defaultClient(BYTES, Compressor.none());

    private final ServerSocket listener;

    CqlRelay(InetSocketAddress node, Function<Query, Exchange> rule) {
        try {
            listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(() -> {
            while (!listener.isClosed()) {
                try {
                    join(listener.accept(), new Socket(node.getAddress(), node.getPort()), rule);
                } catch (IOException closedOrRefused) {
                    // The driver connects again.
                }
            }
        });
    }

    String address() {
        return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
    }

    private static void join(Socket driver, Socket node, Function<Query, Exchange> rule) {
        Map<Short, Exchange> open = new ConcurrentHashMap<>();
        inBackground(() -> copy(driver, node, bytes -> {
            if (bytes[4] != Opcode.QUERY) {
                return bytes;
            }
            Frame frame = AS_SERVER.decode(Unpooled.wrappedBuffer(bytes));
            Exchange exchange = rule.apply((Query) frame.message);
            open.put((short) frame.streamId, exchange);
            return ByteBufUtil.getBytes(AS_CLIENT.encode(
                    Frame.forRequest(frame.protocolVersion, frame.streamId, false, Map.of(), exchange.query())));
        }));
        inBackground(() -> copy(node, driver, bytes -> {
            Exchange exchange = open.remove(ByteBuffer.wrap(bytes).getShort(2));
            Frame frame = exchange == null ? null : AS_CLIENT.decode(Unpooled.wrappedBuffer(bytes));
            return frame != null && frame.message instanceof Rows rows
                    ? ByteBufUtil.getBytes(AS_SERVER.encode(Frame.forResponse(
                            frame.protocolVersion,
                            frame.streamId,
                            null,
                            Map.of(),
                            frame.warnings,
                            exchange.answer().apply(rows))))
                    : bytes;
        }));
    }

    private static void copy(Socket from, Socket to, UnaryOperator<byte[]> change) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(from.getInputStream());
            while (true) {
                byte[] header = new byte[HEADER];
                in.readFully(header);
                byte[] frame =
                        Arrays.copyOf(header, HEADER + ByteBuffer.wrap(header).getInt(5));
                in.readFully(frame, HEADER, frame.length - HEADER);
                to.getOutputStream().write(change.apply(frame));
            }
        } catch (IOException hungUp) {
            // Both sides are closed, which ends the other direction too.
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "cql-relay");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
