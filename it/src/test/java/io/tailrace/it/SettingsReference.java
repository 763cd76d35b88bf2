package io.tailrace.it;

import io.tailrace.avro.AvroConverter;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.smt.Select;
import io.tailrace.smt.Unwrap;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.connect.connector.Connector;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceConnector;
import org.junit.platform.commons.support.ReflectionSupport;

/** Writes the tables of docs/reference/settings.md from the definitions that the code checks settings against. */
final class SettingsReference {
    /** Words that Markdown would take for markup, and names with dots or underscores. */
    private static final Pattern CODE =
            Pattern.compile("(?<=^|[ (])(\\S*[$<*_]\\S*?|\\S+://\\S*?|[a-z]+(\\.[a-z]+)+)(?=[.,;)]*( |$))");

    private final StringBuilder text = new StringBuilder();

    private SettingsReference() {}

    static String generate() throws Exception {
        SettingsReference page = new SettingsReference();
        ConfigDef none = new ConfigDef();
        ConfigDef shared = PipelineSettings.definition();
        page.section("Shared", "These settings apply to the agent, the reconciler and the commands.", shared, none);
        page.section(
                "Agent",
                "The [agent](agent.md) takes these in addition to the [shared settings](#shared).",
                definition("agent.config.AgentSettings"),
                shared);
        page.section(
                "Reconciler",
                "The [reconciler](reconciler.md) takes these in addition to the [shared settings](#shared).",
                definition("reconciler.ReconcilerSettings"),
                shared);
        page.section(
                "Every sink",
                "These go in the connector configuration of any [Tailrace sink](sinks.md).",
                SinkSettings.shared(),
                none);
        for (Connector sink : connectors(SinkConnector.class)) {
            page.connector(sink, ", in addition to those of [every sink](#every-sink).", SinkSettings.shared());
        }
        for (Connector source : connectors(SourceConnector.class)) {
            page.connector(source, ".", none);
        }
        page.section(
                "Avro converter",
                "Settings of `" + AvroConverter.class.getName()
                        + "`. Prefix each with `key.converter.` or `value.converter.`.",
                new AvroConverter().config(),
                none);
        page.section(
                "Unwrap",
                "Settings of `" + Unwrap.class.getName() + "`. Prefix each with `transforms.<name>.`.",
                new Unwrap<SinkRecord>().config(),
                none);
        page.section(
                "Select",
                "Settings of `" + Select.class.getName() + "`. Prefix each with `transforms.<name>.`.",
                new Select<SinkRecord>().config(),
                none);
        page.debezium();
        return page.text.toString();
    }

    static ConfigDef definition(String settingsClass) throws Exception {
        return (ConfigDef) ReflectionSupport.invokeMethod(
                Class.forName("io.tailrace." + settingsClass).getDeclaredMethod("definition"), null);
    }

    private static List<? extends Connector> connectors(Class<? extends Connector> kind) {
        return ServiceLoader.load(kind).stream()
                .filter(found -> found.type().getName().startsWith("io.tailrace."))
                .sorted(Comparator.comparing(found -> found.type().getName()))
                .map(ServiceLoader.Provider::get)
                .toList();
    }

    private void connector(Connector connector, String more, ConfigDef inherited) {
        String title = connector.getClass().getSimpleName().replace("SinkConnector", " sink");
        section(
                title.replace("SourceConnector", " source"),
                "Settings of `" + connector.getClass().getName() + "`" + more,
                connector.config(),
                inherited);
    }

    private void section(String title, String lead, ConfigDef definition, ConfigDef inherited) {
        List<String> repeated = inherited.configKeys().values().stream()
                .map(SettingsReference::row)
                .toList();
        text.append("\n## %s\n\n%s\n\n| Setting | Type | Default | Description |\n|---|---|---|---|\n"
                .formatted(title, lead));
        definition.configKeys().values().stream()
                .sorted(Comparator.comparing(ConfigKey::hasDefault))
                .map(SettingsReference::row)
                .filter(row -> !repeated.contains(row))
                .forEach(text::append);
    }

    private static String row(ConfigKey key) {
        String value = key.defaultValue == null || !key.hasDefault()
                ? ""
                : ConfigDef.convertToString(key.defaultValue, key.type);
        return "| `%s` | %s | %s | %s |\n"
                .formatted(
                        key.name,
                        type(key),
                        !key.hasDefault() ? "required" : value.isEmpty() ? "" : "`" + value + "`",
                        prose(key.documentation));
    }

    private static String type(ConfigKey key) {
        String type = key.type.name().toLowerCase(Locale.ROOT);
        String allowed = String.valueOf(key.validator).replaceAll("^\\[|]$", "");
        if (key.validator instanceof ConfigDef.Range) {
            return type + ", " + allowed.replace(",...,", " to ").replace(",...", " or more");
        }
        boolean isChoice = key.validator instanceof ConfigDef.ValidString
                || (key.validator instanceof ConfigDef.LambdaValidator && allowed.matches("[\\w-]+(, [\\w-]+)+"));
        return isChoice ? type + ": " + code(List.of(allowed.split(", ", -1))) : type;
    }

    private void debezium() throws Exception {
        text.append("""

                ## Debezium agent settings

                The agent can read the settings file of [Debezium's Cassandra connector](../guides/debezium.md). The settings below have no
                equivalent in Tailrace. An ignored one logs a warning, and a rejected one stops the agent from starting.

                | Settings | Handling | Reason |
                |---|---|---|
                """);
        Class<?> type = Class.forName("io.tailrace.agent.config.DebeziumRule");
        for (Object rule : (List<?>) field(type, "ALL", null)) {
            List<?> accepted = (List<?>) field(type, "accepted", rule);
            text.append("| %s | %s%s | %s |\n"
                    .formatted(
                            code((List<?>) field(type, "names", rule)),
                            accepted.isEmpty() ? "" : "accepted if " + code(accepted) + "; otherwise ",
                            field(type, "isRefused", rule).equals(true) ? "rejected" : "ignored",
                            prose((String) field(type, "reason", rule))));
        }
    }

    private static Object field(Class<?> type, String name, Object instance) throws Exception {
        return ReflectionSupport.tryToReadFieldValue(type.getDeclaredField(name), instance)
                .get();
    }

    private static String code(List<?> words) {
        return words.stream().map(word -> "`" + word + "`").collect(Collectors.joining(", "));
    }

    private static String prose(String sentences) {
        return CODE.matcher(sentences).replaceAll("`$0`").replace("|", "\\|");
    }
}
