package io.tailrace.sink.common.settings;

import io.tailrace.sink.common.rows.SinkEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/** Text with {@code ${name}} placeholders. What fills them is never read as a template. */
public final class Template {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^{}]+)}");

    /** One more than there are variables, which stand between them. */
    private final List<String> literals = new ArrayList<>();

    private final List<String> variables = new ArrayList<>();

    /** Throws {@link ConfigException} if it is malformed. */
    public Template(String text) {
        Matcher placeholder = PLACEHOLDER.matcher(text);
        int end = 0;
        while (placeholder.find()) {
            literals.add(text.substring(end, placeholder.start()));
            variables.add(placeholder.group(1));
            end = placeholder.end();
        }
        literals.add(text.substring(end));
        if (text.isEmpty()) {
            throw new ConfigException("A template is empty. Write text with ${name} placeholders.");
        }
        if (literals.stream().anyMatch(literal -> literal.contains("${"))) {
            throw new ConfigException("A placeholder in " + text + " is empty or not closed. Write it as ${name}.");
        }
    }

    /** A template for {@link #nameOf}, which may have these placeholders too. */
    public static Template forNames(String text, String... more) {
        Template template = new Template(text);
        List<String> known = Stream.concat(Stream.of("keyspace", "table", "topic"), Stream.of(more))
                .toList();
        for (String variable : template.variables) {
            if (!known.contains(variable)) {
                throw new ConfigException(
                        "There is no placeholder ${" + variable + "}. Use ${" + String.join("}, ${", known) + "}.");
            }
        }
        return template;
    }

    /** The name of the event's target. The topic is the one that the transforms left. */
    public String nameOf(SinkEvent event) {
        return nameOf(event, variable -> {
            throw new IllegalStateException("Not a template for names: " + variable);
        });
    }

    public String nameOf(SinkEvent event, UnaryOperator<String> more) {
        return fill(variable -> switch (variable) {
            case "keyspace" -> event.shape().table().keyspace();
            case "table" -> event.shape().table().name();
            case "topic" -> event.record().topic();
            default -> more.apply(variable);
        });
    }

    /** The text between each placeholder and the next. */
    public List<String> separators() {
        return literals.stream().limit(variables.size()).skip(1).toList();
    }

    public List<String> variables() {
        return List.copyOf(variables);
    }

    public String fill(UnaryOperator<String> values) {
        StringBuilder text = new StringBuilder(literals.get(0));
        for (int i = 0; i < variables.size(); i++) {
            text.append(values.apply(variables.get(i))).append(literals.get(i + 1));
        }
        return text.toString();
    }
}
