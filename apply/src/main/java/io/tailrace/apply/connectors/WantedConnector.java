package io.tailrace.apply.connectors;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tailrace.apply.file.PipelineFile;
import io.tailrace.apply.file.Place;
import io.tailrace.apply.file.SinkEntry;
import io.tailrace.apply.file.TableEntry;
import io.tailrace.apply.file.Typed;
import io.tailrace.avro.AvroConverter;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.smt.Select;
import io.tailrace.smt.select.SelectionRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigTransformer;
import org.jspecify.annotations.Nullable;

/**
 * The connector that a sink or the source of the file stands for.
 *
 * @param sink null for the source
 * @param origins where each setting comes from
 */
public record WantedConnector(
        Place place, @Nullable SinkEntry sink, Map<String, String> config, Map<String, Place> origins) {
    /** The setting that names the pipeline which made a connector. */
    public static final String MARK = "tailrace.pipeline";

    private static final String TRANSFORMS = "transforms";
    private static final String TOPICS_REGEX = "topics.regex";
    private static final Pattern SECRET_NAME = Pattern.compile(
            "(?i).*(password|secret|token|jaas\\.config|user\\.info|[._-]key|credential|authorization)");
    private static final Pattern SECRET_IN_URL =
            Pattern.compile("(?i)://[^/?@:]*:[^/?]+@|[?&]\\w*(password|token|secret)=[^&]");
    private static final Pattern SHELL_VARIABLE =
            Pattern.compile("\\$\\{+ *[A-Z_][A-Z0-9_]* *[-:}]|\\$\\{env\\.|^\\$[A-Z_][A-Z0-9_]*$");
    private static final Pattern WHOLE_REFERENCE = Pattern.compile("\\$\\{(env|file):[^}]*}");

    public static List<WantedConnector> allOf(PipelineFile file, Deployment deployment, SecretPolicy secrets) {
        return Stream.concat(
                        sinksOf(file, deployment, secrets).stream(),
                        Stream.ofNullable(file.scylla())
                                .map(source -> WantedSource.of(source, file, deployment, secrets)))
                .toList();
    }

    public static List<WantedConnector> sinksOf(PipelineFile file, Deployment deployment, SecretPolicy secrets) {
        return file.sinks().stream()
                .map(sink -> of(sink, markOf(file, deployment), deployment, secrets))
                .toList();
    }

    public static String markOf(PipelineFile file, Deployment deployment) {
        return Objects.requireNonNullElse(file.name(), deployment.settings().topicPrefix());
    }

    private static WantedConnector of(SinkEntry sink, String mark, Deployment deployment, SecretPolicy secrets) {
        Map<String, Typed> typed = new TreeMap<>();
        BiConsumer<String, String> usual = (name, value) -> typed.put(name, new Typed(value, sink.place()));
        usual.accept("tasks.max", "2");
        usual.accept("header.converter", "org.apache.kafka.connect.storage.StringConverter");
        usual.accept("consumer.override.isolation.level", "read_committed");
        usual.accept("errors.retry.timeout", "-1");
        if (!sink.settings().containsKey("topics")) {
            usual.accept(
                    TOPICS_REGEX,
                    topicsOf(sink, new TopicNames(deployment.settings().topicPrefix())));
        }
        for (String converter : List.of("key.converter", "value.converter")) {
            usual.accept(converter, AvroConverter.class.getName());
            deployment.registry().forEach((name, value) -> typed.put(converter + "." + name, value));
        }
        // A URL that is one reference can be taken apart only where it is filled in. All its parts then count as
        // secrets.
        boolean isHidden = secrets.fillsHere()
                && WHOLE_REFERENCE.matcher(sink.url().text()).matches();
        Map<String, String> connection = sink.provider()
                .connection(
                        isHidden
                                ? new SecretPolicy.InClear().valueOf("url", sink.url(), false)
                                : sink.url().text());
        connection.forEach(
                (name, value) -> typed.put(name, new Typed(value, sink.url().place())));
        typed.putAll(sink.settings());
        addTables(sink, deployment, typed);
        usual.accept("name", sink.name());
        usual.accept("connector.class", sink.provider().getClass().getName());
        usual.accept(MARK, mark);
        return of(sink.place(), sink, typed, isHidden ? connection.keySet() : Set.of(), secrets);
    }

    /** @param hidden the settings that count as secrets whatever they hold */
    static WantedConnector of(
            Place place, @Nullable SinkEntry sink, Map<String, Typed> typed, Set<String> hidden, SecretPolicy secrets) {
        Map<String, String> config = new TreeMap<>();
        Map<String, Place> origins = new HashMap<>();
        typed.forEach((name, value) -> {
            if (!name.matches(".*\\.(format.*|where)")
                    && SHELL_VARIABLE.matcher(value.text()).find()) {
                throw value.place().problem("a shell's variable would be taken as it is typed. Write ${env:NAME}.");
            }
            config.put(name, secrets.valueOf(name, value, hidden.contains(name) || isClearSecret(name, value.text())));
            origins.put(name, value.place());
        });
        return new WantedConnector(place, sink, config, origins);
    }

    /** Whether a value is a secret itself, and not a reference to one. */
    public static boolean isClearSecret(String name, String value) {
        String literal = ConfigTransformer.DEFAULT_PATTERN.matcher(value).replaceAll("");
        return SECRET_IN_URL.matcher(literal).find()
                || (SECRET_NAME.matcher(name).matches()
                        && !name.contains(".format")
                        && !name.startsWith("partition.by.")
                        && literal.equals(value)
                        && !value.isEmpty());
    }

    private static String topicsOf(SinkEntry sink, TopicNames names) {
        String start = names.prefix() + "-rows\\.";
        if (sink.tables().isEmpty()) {
            return start + ".*";
        }
        return start
                + sink.tables().stream().map(table -> topicOf(table, names)).collect(joining("|", "(", ")"));
    }

    /** A topic whose plain name Kafka refuses has a suffix, and may be cut to make room for that. */
    private static String topicOf(TableEntry table, TopicNames names) {
        String plain = table.regex() + "(?:-[0-9a-f]{8})?";
        if (table.isPattern()) {
            return plain;
        }
        String[] parts = table.name().split("\\.", -1);
        String other = names.rowsAfterClash(new TableName(parts[0], parts[1])).split("\\.", 2)[1];
        return other.startsWith(table.name()) ? plain : plain + "|" + other.replace(".", "\\.");
    }

    private static void addTables(SinkEntry sink, Deployment deployment, Map<String, Typed> typed) {
        List<String> transforms = new ArrayList<>();
        for (TableEntry table : sink.tables()) {
            Typed target = table.target();
            if (target != null) {
                sink.provider()
                        .target(table.name(), target.text())
                        .ifPresent(
                                setting -> typed.put(setting.getKey(), new Typed(setting.getValue(), target.place())));
            }
            if (table.rules().isEmpty()) {
                continue;
            }
            String alias = "select" + (transforms.size() + 1);
            transforms.add(alias);
            Map<String, Typed> own = new HashMap<>(deployment.registry());
            own.putAll(table.rules());
            own.put("type", new Typed(Select.class.getName(), table.place()));
            own.put(SelectionRules.TABLES, new Typed(table.name(), table.place()));
            if (own.containsKey(SelectionRules.HASH)) {
                own.put(SelectionRules.HASH_KEY, requireNonNull(sink.hashKey()));
            }
            own.forEach((name, value) -> {
                Typed given = typed.put(TRANSFORMS + "." + alias + "." + name, value);
                if (given != null) {
                    throw given.place()
                            .problem("the transform " + alias + " is made from tables. Give yours another name.");
                }
            });
        }
        if (!transforms.isEmpty()) {
            Optional.ofNullable(typed.get(TRANSFORMS))
                    .map(Typed::text)
                    .filter(given -> !given.isEmpty())
                    .ifPresent(transforms::add);
            typed.put(TRANSFORMS, new Typed(String.join(",", transforms), sink.place()));
        }
    }

    /** Whether its selection differs from the one in these settings, and it would not replay for that by itself. */
    public boolean needsRewindAfter(Map<String, String> old) {
        return sink != null
                && !sink.provider().replaysByItself(config)
                && !selectionIn(config).equals(selectionIn(old));
    }

    private static Map<String, String> selectionIn(Map<String, String> settings) {
        Map<String, String> selection = new HashMap<>(settings);
        selection
                .keySet()
                .removeIf(name -> !name.matches("transforms\\.select\\d+\\.(tables|where|exclude|hash|hash\\.key)"));
        return selection;
    }

    public String name() {
        return requireNonNull(config.get("name"));
    }

    public String className() {
        return requireNonNull(config.get("connector.class"));
    }

    /** Without the settings, and so without their secrets. */
    @Override
    public String toString() {
        return name();
    }
}
