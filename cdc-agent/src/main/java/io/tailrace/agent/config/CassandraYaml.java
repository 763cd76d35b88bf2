package io.tailrace.agent.config;

import io.tailrace.agent.decode.Compression;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;

/** What the agent needs from {@code cassandra.yaml}, under the names of 4.0 and of later releases. */
public final class CassandraYaml {
    /** The settings that decide what happens to {@code cdc_raw}, as {@code system_views.settings} names them. */
    public static final List<String> CDC_SETTINGS =
            List.of("cdc_total_space", "cdc_total_space_in_mb", "cdc_block_writes", "cdc_on_repair_enabled");

    private static final Pattern QUANTITY = Pattern.compile("(\\d{1,9})\\s*([A-Za-z]*)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final Map<String, Long> BYTES = Map.of("B", 1L, "KiB", 1L << 10, "MiB", 1L << 20, "GiB", 1L << 30);

    private final Path file;
    private final Map<?, ?> values;

    CassandraYaml(Path file) {
        this(file, load(file));
    }

    private CassandraYaml(Path file, Map<?, ?> values) {
        this.file = file;
        this.values = values;
    }

    /** With the values that the node runs with, which count over a file that was edited since it started. */
    public CassandraYaml overriddenBy(Map<String, String> others) {
        Map<Object, Object> merged = new HashMap<>(values);
        merged.putAll(others);
        return new CassandraYaml(file, merged);
    }

    private static Map<?, ?> load(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new SetupException(
                    "There is no file " + file + ". Set cassandra.config to the node's cassandra.yaml.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            Object document = new Yaml(new SafeConstructor(new LoaderOptions())).load(in);
            if (document instanceof Map<?, ?> map) {
                return map;
            }
            throw new SetupException(file + " holds no settings. Set cassandra.config to the node's cassandra.yaml.");
        } catch (MarkedYAMLException e) {
            // The parser's own message quotes the line, which may hold a password.
            String line = e.getProblemMark() == null
                    ? ""
                    : " line " + (e.getProblemMark().getLine() + 1);
            throw new SetupException(file + line + " is not valid YAML. Correct it, and indent with spaces.");
        } catch (YAMLException | NumberFormatException e) {
            throw new SetupException(file + " is not YAML text. Save it as UTF-8, or correct cassandra.config.");
        } catch (AccessDeniedException e) {
            throw new SetupException("This user may not read " + file + ". Run the agent as Cassandra's user.", e);
        } catch (IOException e) {
            throw new SetupException("Cannot read " + file + " (" + e.getMessage() + "). Check cassandra.config.", e);
        }
    }

    /** Refuses a node whose log the agent cannot capture. */
    public void requireReadableLog() {
        if (!isTrue(values.get("cdc_enabled"))) {
            throw new SetupException("CDC is off in " + file + ". Set cdc_enabled: true, and restart Cassandra.");
        }
        if (values.get("transparent_data_encryption_options") instanceof Map<?, ?> options
                && isTrue(options.get("enabled"))) {
            throw new SetupException(
                    file
                            + " encrypts the commit log, which Tailrace cannot read. Switch off transparent_data_encryption_options.");
        }
        compressor().ifPresent(Compression::named);
    }

    Path cdcRaw() {
        Optional<String> configured = text("cdc_raw_directory");
        if (configured.isEmpty()) {
            return defaultCdcRaw(file);
        }
        try {
            Path path = Path.of(configured.get());
            if (path.isAbsolute()) {
                return path;
            }
        } catch (InvalidPathException e) {
            throw new SetupException("cdc_raw_directory in " + file + " is not a path. Correct it.", e);
        }
        throw new SetupException(
                "cdc_raw_directory in " + file + " is relative to a folder that only Cassandra knows. Set "
                        + AgentSettings.CDC_RAW + " to its whole path.");
    }

    /** Cassandra's Debian and RPM packages and its Docker image have fixed folders. Its archive has data beside conf. */
    static Path defaultCdcRaw(Path yaml) {
        Path whole = yaml.toAbsolutePath().normalize();
        return whole.startsWith("/etc/cassandra")
                ? Path.of("/var/lib/cassandra/cdc_raw")
                : whole.resolveSibling("../data/cdc_raw").normalize();
    }

    InetSocketAddress nativeAddress() {
        int port = nativePort();
        try {
            InetAddress address = address("rpc").orElse(null);
            address = address != null ? address : address("listen").orElse(null);
            address = address != null ? address : InetAddress.getLocalHost();
            return new InetSocketAddress(
                    address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address, port);
        } catch (IOException e) {
            throw new SetupException(
                    "Cannot find the node's address from " + file + " (" + e.getMessage() + "). Set "
                            + AgentSettings.CONTACT_POINT + ".",
                    e);
        }
    }

    /** As host:port, if the node names one for its clients. It must if it listens on every address, as in a container. */
    public Optional<String> broadcastNativeAddress() {
        return text("broadcast_rpc_address").map(host -> host + ":" + nativePort());
    }

    private int nativePort() {
        long port = quantity("native_transport_port", Map.of("", 1L)).orElse(9042L);
        if (port < 1 || port > 0xffff) {
            throw new SetupException("native_transport_port in " + file + " is not a port. Correct it.");
        }
        return (int) port;
    }

    private Optional<InetAddress> address(String kind) throws IOException {
        Optional<String> host = text(kind + "_address");
        Optional<String> device = text(kind + "_interface");
        if (host.isPresent() || device.isEmpty()) {
            return host.isPresent() ? Optional.of(InetAddress.getByName(host.get())) : Optional.empty();
        }
        NetworkInterface found = NetworkInterface.getByName(device.get());
        if (found == null) {
            throw new IOException("there is no interface " + device.get());
        }
        int preferred = isTrue(values.get(kind + "_interface_prefer_ipv6")) ? 16 : 4;
        return found.inetAddresses().min(Comparator.comparing(address -> address.getAddress().length != preferred));
    }

    /** Whether entries show in the file before they are flushed. */
    boolean isMemoryMapped() {
        return compressor().isEmpty() && !isOneOf("commitlog_disk_access_mode", "auto", "direct");
    }

    /** How long an acknowledged write may wait for its flush. The other modes acknowledge after it. */
    Duration syncPeriod() {
        if (isOneOf("commitlog_sync", "batch", "group")) {
            return Duration.ZERO;
        }
        return Duration.ofMillis(quantity("commitlog_sync_period", MILLIS)
                .or(() -> quantity("commitlog_sync_period_in_ms", Map.of("", 1L)))
                .orElse(10_000L));
    }

    public long segmentBytes() {
        return quantity("commitlog_segment_size", BYTES)
                .or(() -> quantity("commitlog_segment_size_in_mb", Map.of("", 1L << 20)))
                .orElse(32L << 20);
    }

    /** How much {@code cdc_raw} may hold. Unless it is set, that is an eighth of the disk, and 4 GiB at most. */
    public long cdcTotalBytes(Path cdcRaw) {
        long configured = quantity("cdc_total_space", BYTES)
                .or(() -> quantity("cdc_total_space_in_mb", Map.of("", 1L << 20)))
                .orElse(0L);
        return configured > 0 ? configured : Math.min(4L << 30, cdcRaw.toFile().getTotalSpace() / 8);
    }

    /** Whether Cassandra deletes unread segments when {@code cdc_raw} is full. */
    public boolean dropsSegments() {
        return text("cdc_block_writes").isPresent() && !isTrue(values.get("cdc_block_writes"));
    }

    /** Whether what repair and bootstrap stream to the node passes through its commit log. */
    public boolean logsStreams() {
        return text("cdc_on_repair_enabled").isEmpty() || isTrue(values.get("cdc_on_repair_enabled"));
    }

    private Optional<String> compressor() {
        Object setting = values.get("commitlog_compression");
        Object first = setting instanceof List<?> list && !list.isEmpty() ? list.get(0) : setting;
        return first instanceof Map<?, ?> map
                ? Optional.ofNullable(map.get("class_name")).map(String::valueOf)
                : Optional.empty();
    }

    private boolean isOneOf(String name, String... words) {
        return Stream.of(words).anyMatch(text(name).orElse("")::equalsIgnoreCase);
    }

    private Optional<String> text(String name) {
        return Optional.ofNullable(values.get(name))
                .map(value -> value.toString().strip())
                .filter(text -> !text.isEmpty());
    }

    private Optional<Long> quantity(String name, Map<String, Long> units) {
        return text(name).map(text -> {
            Matcher parts = QUANTITY.matcher(text);
            Long unit = parts.matches() ? units.get(parts.group(2)) : null;
            if (unit == null) {
                throw new SetupException(name + " in " + file + " is not a number"
                        + (units.size() > 1 ? " with its unit" : "") + ". Correct it.");
            }
            return Long.parseLong(parts.group(1)) * unit;
        });
    }

    private static boolean isTrue(@Nullable Object value) {
        return String.valueOf(value).matches("(?i)true|yes|on");
    }
}
