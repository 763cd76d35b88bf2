package io.tailrace.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tailrace.agent.decode.Blocks;
import io.tailrace.agent.decode.Compression;
import io.tailrace.agent.decode.EveryWrite;
import io.tailrace.agent.decode.Layouts;
import io.tailrace.agent.decode.MutationDecoder;
import io.tailrace.agent.decode.TableLayout;
import io.tailrace.agent.sstable.Ranges;
import io.tailrace.agent.sstable.SnapshotReader;
import io.tailrace.agent.sstable.files.UnreadableSSTableException;
import io.tailrace.avro.AvroConverter;
import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.events.ChangeReader;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.Origin;
import io.tailrace.registry.WireFormat;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.kafka.connect.errors.DataException;

/**
 * What must hold of each decoder whatever its input: it ends, allocates in proportion, fails only in its declared way,
 * and gives no wrong event. {@link FuzzTest} feeds it.
 */
public final class Decoders implements AutoCloseable {
    enum Target {
        SEGMENT,
        MUTATION,
        SSTABLE,
        COMPRESSED_SSTABLE,
        EVENT
    }

    private static final long MAX_ALLOCATION = 64 << 20;
    private static final Origin ORIGIN = new Origin("", "", "", 0, 1, false);

    private static Decoders fuzzed;
    private static Target fuzzedTarget;

    private final Sample sample;
    private final Layouts layouts;
    private final List<TableDefinition> flushed;
    private final FuzzedSegments segments;
    private final Map<TableName, ChangeWriter> writers = new HashMap<>();
    private final ChangeReader reader;
    private final HttpServer registry;
    private final AvroConverter converter = new AvroConverter();

    Decoders(Path dir) throws IOException {
        sample = new Sample("0.1.0", dir);
        layouts = sample.layouts();
        flushed = layouts.captured().stream()
                .map(TableLayout::definition)
                .filter(table -> Files.exists(component(table, "Data.db")))
                .sorted(Comparator.comparing(table -> table.name().toString()))
                .toList();
        segments = new FuzzedSegments(dir);
        reader = new ChangeReader(sample);
        registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        sample.index
                .schemas()
                .forEach((id, schema) -> registry.createContext("/schemas/ids/" + id, exchange -> {
                    byte[] body = Sample.JSON
                            .writeValueAsString(Map.of("schema", schema))
                            .getBytes(UTF_8);
                    exchange.sendResponseHeaders(200, body.length);
                    exchange.getResponseBody().write(body);
                    exchange.close();
                }));
        registry.start();
        converter.configure(
                Map.of(
                        "schema.registry.url",
                        "http://127.0.0.1:" + registry.getAddress().getPort()),
                false);
    }

    /** Jazzer's entry: the target's name and an empty folder. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {
        fuzzedTarget = Target.valueOf(arguments[0]);
        fuzzed = new Decoders(Path.of(arguments[1]));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        fuzzed.check(fuzzedTarget, input);
    }

    /** Sound inputs. An SSTable's starts with the number of its table. */
    List<byte[]> seeds(Target target) throws IOException {
        return switch (target) {
            case SEGMENT -> segments.seeds();
            case MUTATION -> sample.index.mutations();
            case EVENT -> sample.records(".").stream().map(Sample.Stored::value).toList();
            case COMPRESSED_SSTABLE -> {
                List<byte[]> seeds = new ArrayList<>();
                for (byte[] plain : seeds(Target.SSTABLE)) {
                    for (Compression compression : Compression.values()) {
                        seeds.add(compressed(plain, compression));
                    }
                }
                yield seeds;
            }
            case SSTABLE -> {
                List<byte[]> seeds = new ArrayList<>();
                for (TableDefinition table : flushed) {
                    byte[] data = Files.readAllBytes(component(table, "Data.db"));
                    seeds.add(ByteBuffer.allocate(1 + data.length)
                            .put((byte) seeds.size())
                            .put(data)
                            .array());
                }
                yield seeds;
            }
        };
    }

    /** The table's number, the length of CompressionInfo.db, that file, and the one chunk that it lists. */
    private static byte[] compressed(byte[] seed, Compression compression) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(new byte[] {seed[0], 0});
        out.writeUTF(Blocks.className(compression));
        out.writeInt(0);
        out.writeInt(1 << 20);
        out.writeInt(Integer.MAX_VALUE);
        out.writeLong(seed.length - 1);
        out.writeInt(1);
        out.writeLong(0);
        int infoLength = out.size() - 2;
        out.write(Blocks.compress(compression, Arrays.copyOfRange(seed, 1, seed.length)));
        byte[] input = bytes.toByteArray();
        input[1] = (byte) infoLength;
        return input;
    }

    /** Returns whether the decoder took the input as sound. */
    boolean check(Target target, byte[] input) throws IOException {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        // The first run may load classes, which under Jazzer takes far more.
        for (int run = 1; ; run++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            boolean sound = decode(target, input);
            long allocated = threads.getCurrentThreadAllocatedBytes() - before;
            if (allocated < MAX_ALLOCATION) {
                return sound;
            }
            assertThat(run)
                    .as("runs that allocated as much as %d bytes", allocated)
                    .isLessThan(2);
        }
    }

    private boolean decode(Target target, byte[] input) throws IOException {
        return switch (target) {
            case SEGMENT -> input.length > 0 && segments.check(input);
            case MUTATION -> checkMutation(input);
            case SSTABLE -> input.length > 1 && checkSSTable(input);
            case COMPRESSED_SSTABLE -> input.length > 1 && checkCompressedSSTable(input);
            case EVENT -> checkEvent(input);
        };
    }

    private boolean checkMutation(byte[] input) {
        return MutationDecoder.decode(
                        ByteBuffer.wrap(input), layouts, (table, change) -> checkEventOf(table.definition(), change))
                == MutationDecoder.Plain.DECODED;
    }

    /** <b>Lossless:</b> a change is either refused, and so parked, or comes out of its event as it went in. */
    private void checkEventOf(TableDefinition table, Change change) {
        if (change instanceof Change.RowChange write && !hasCellsInTheirPlaces(table, write)) {
            return;
        }
        ChangeWriter writer = writers.computeIfAbsent(table.name(), name -> sample.writer(table));
        byte[] event;
        try {
            event = writer.write(change, ORIGIN, 0).value();
        } catch (RuntimeException e) {
            assertThat(ChangeWriter.isBadValue(e)).as("%s is parked", e).isTrue();
            return;
        }
        try {
            assertThat(reader.read(event).change()).isEqualTo(EveryWrite.withoutDropped(table, change));
        } catch (RuntimeException e) {
            throw new AssertionError("An event cannot be read back", e);
        }
    }

    /** An event has no place for a static cell in a regular row or the like, and no SELECT would show one. */
    private static boolean hasCellsInTheirPlaces(TableDefinition table, Change.RowChange write) {
        return write.statics().marker() == null
                && write.statics().deletion().isNone()
                && table.columns(Column.Kind.STATIC).stream()
                        .map(Column::name)
                        .noneMatch(write.row().columns()::containsKey)
                && table.columns(Column.Kind.REGULAR).stream()
                        .map(Column::name)
                        .noneMatch(write.statics().columns()::containsKey);
    }

    /** The checksum is made to fit, as if a node's memory had failed before it was computed. */
    private boolean checkSSTable(byte[] input) throws IOException {
        TableDefinition table = flushed.get(Math.floorMod(input[0], flushed.size()));
        byte[] data = Arrays.copyOfRange(input, 1, input.length);
        Files.write(
                component(table, "CRC.db"),
                ByteBuffer.allocate(8).putInt(1 << 20).putInt(checksum(data)).array());
        return checkData(table, data);
    }

    private boolean checkCompressedSSTable(byte[] input) throws IOException {
        TableDefinition table = flushed.get(Math.floorMod(input[0], flushed.size()));
        int chunkStart = Math.min(input.length, 2 + Byte.toUnsignedInt(input[1]));
        Files.write(component(table, "CompressionInfo.db"), Arrays.copyOfRange(input, 2, chunkStart));
        byte[] chunk = Arrays.copyOfRange(input, chunkStart, input.length);
        return checkData(
                table,
                ByteBuffer.allocate(chunk.length + 4)
                        .put(chunk)
                        .putInt(checksum(chunk))
                        .array());
    }

    private static int checksum(byte[] bytes) {
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }

    private boolean checkData(TableDefinition table, byte[] data) throws IOException {
        List<Path> files = List.of(Files.write(component(table, "Data.db"), data));
        try {
            SnapshotReader changes = SnapshotReader.open(files, table, Ranges.everything("Murmur3Partitioner"), null);
            for (Change change = changes.next(); change != null; change = changes.next()) {
                checkEventOf(table, change);
            }
            return true;
        } catch (UnreadableSSTableException e) {
            return false;
        }
    }

    private boolean checkEvent(byte[] input) {
        if (input.length < WireFormat.PREFIX_BYTES
                || input[0] != 0
                || !sample.index.schemas().containsKey(WireFormat.schemaId(input))) {
            return false;
        }
        try {
            reader.read(input);
        } catch (RuntimeException parkedByTheReconciler) {
            // Connect's converter gets its turn all the same.
        }
        try {
            converter.toConnectData("changes", input);
            return true;
        } catch (DataException e) {
            return false;
        }
    }

    private Path component(TableDefinition table, String name) {
        return sample.sstables.resolve(table.name().table()).resolve("nb-1-big-" + name);
    }

    @Override
    public void close() {
        registry.stop(0);
    }
}
