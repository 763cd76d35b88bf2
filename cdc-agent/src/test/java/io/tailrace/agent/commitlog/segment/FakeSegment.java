package io.tailrace.agent.commitlog.segment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.agent.decode.Blocks;
import io.tailrace.agent.decode.Compression;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.zip.CRC32;

/** A segment whose writing a test controls, to inject what a real node cannot be made to do on cue. */
public final class FakeSegment {
    private static final int SIZE = 512;

    public final SegmentName name;
    public final Path path;
    public final ByteBuffer bytes = ByteBuffer.allocate(SIZE);
    private Compression compression;
    private int marker;
    private int bytesSaved;

    public FakeSegment(Path directory, long id) throws IOException {
        this(directory, new SegmentName(7, id), "{}");
    }

    public FakeSegment(Path directory, long id, Compression compression) throws IOException {
        this(directory, new SegmentName(7, id), "{\"compressionClass\":\"" + Blocks.className(compression) + "\"}");
        this.compression = compression;
    }

    public FakeSegment(Path directory, SegmentName name, String parameters) throws IOException {
        this.name = name;
        this.path = directory.resolve(name.toString());
        byte[] json = parameters.getBytes(UTF_8);
        bytes.putInt(name.version())
                .putLong(name.id())
                .putShort((short) json.length)
                .put(json);
        bytes.putInt(crc(json, name.version(), (int) name.id(), (int) (name.id() >>> 32), json.length));
        marker = bytes.position();
        bytes.putLong(0);
        save();
    }

    /** Appends entries that no marker covers yet. */
    public FakeSegment write(String... bodies) throws IOException {
        for (String text : bodies) {
            byte[] body = text.getBytes(UTF_8);
            bytes.putInt(body.length)
                    .putInt(crc(new byte[0], body.length))
                    .put(body)
                    .putInt(crc(body, body.length));
        }
        return save();
    }

    public FakeSegment mark() throws IOException {
        if (compression != null) {
            byte[] plain = Arrays.copyOfRange(bytes.array(), marker + 8, bytes.position());
            Arrays.fill(bytes.array(), marker + 8, bytes.position(), (byte) 0);
            bytes.position(marker + 8).putInt(plain.length).put(Blocks.compress(compression, plain));
            bytesSaved += marker + 8 + plain.length - bytes.position();
        }
        bytes.putInt(marker, bytes.position());
        bytes.putInt(marker + 4, crc(new byte[0], (int) name.id(), (int) (name.id() >>> 32), marker));
        marker = bytes.position();
        bytes.putLong(0);
        return save();
    }

    public FakeSegment sync() throws IOException {
        return index(Integer.toString(plainEnd()));
    }

    public FakeSegment complete() throws IOException {
        return index(plainEnd() + "\nCOMPLETED");
    }

    /** What a restarted node writes for a segment that it has replayed. */
    public FakeSegment replayed() throws IOException {
        return index(SIZE + "\nCOMPLETED");
    }

    public FakeSegment index(String content) throws IOException {
        Files.writeString(path.resolveSibling(name.indexName()), content);
        return this;
    }

    /** What the index counts: the end before compression. */
    public int plainEnd() {
        return marker + bytesSaved;
    }

    public int end() {
        return marker;
    }

    public FakeSegment flip(int position, int bits) throws IOException {
        bytes.put(position, (byte) (bytes.get(position) ^ bits));
        return save();
    }

    public FakeSegment save() throws IOException {
        Files.write(path, bytes.array(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        return this;
    }

    private static int crc(byte[] last, int... first) {
        CRC32 crc = new CRC32();
        for (int value : first) {
            crc.update(ByteBuffer.allocate(4).putInt(value).array());
        }
        crc.update(last);
        return (int) crc.getValue();
    }
}
