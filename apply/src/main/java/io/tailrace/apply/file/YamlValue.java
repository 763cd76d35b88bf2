package io.tailrace.apply.file;

import static java.util.stream.Collectors.joining;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.NameSuggestions;
import io.tailrace.support.settings.TextFile;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A part of a YAML file, with its line. Every scalar is the text that was typed, so {@code no} and {@code 007} stay what they are.
 * No message quotes a value, since any may be a secret.
 *
 * @param name of the key that it belongs to, for messages
 */
record YamlValue(Place place, String name, Node node) {
    private static final int MAX_MEBIBYTES = 1;
    private static final int MAX_DEPTH = 20;

    /** Where a line has spaces for its layout. Text that is pasted from a web page has no-break spaces there. */
    private static final Pattern LAYOUT =
            Pattern.compile("(?m)^[ \\u00a0-]*+([\\w.-]++:[ \\u00a0]*+)?|(?<!\\u00a0)\\u00a0++$");

    static YamlValue read(Path file) {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setNestingDepthLimit(MAX_DEPTH);
        String text = LAYOUT.matcher(TextFile.read(file, MAX_MEBIBYTES))
                .replaceAll(found -> found.group().replace('\u00a0', ' '));
        List<Node> documents = new ArrayList<>();
        try {
            new Yaml(options).composeAll(new StringReader(text)).forEach(documents::add);
        } catch (MarkedYAMLException e) {
            Mark mark = String.valueOf(e.getContext()).matches(".*(quoted scalar|simple key)")
                    ? e.getContextMark()
                    : e.getProblemMark();
            throw new Place(file, mark.getLine() + 1).problem("this is not YAML. " + remedy(e));
        } catch (YAMLException e) {
            throw new SetupException(file + " cannot be read as YAML: " + e.getMessage(), e);
        }
        documents.removeIf(document -> document.getTag().equals(Tag.NULL));
        if (documents.size() > 1) {
            throw placeOf(file, documents.get(1)).problem("a second document starts here. Remove the --- above it.");
        }
        if (documents.isEmpty()) {
            throw new SetupException(file + " is empty. It needs sinks:, with a type and a url for each.");
        }
        return new YamlValue(placeOf(file, documents.get(0)), "the file", documents.get(0));
    }

    private static String remedy(MarkedYAMLException e) {
        String what = e.getContext() + " " + e.getProblem();
        if (what.contains("TAB")) {
            return "Indent with spaces, not tabs.";
        }
        if (what.contains("quoted scalar")) {
            return "Close the quote. Within double quotes, write a backslash twice.";
        }
        if (what.contains("alias")) {
            return "Put a value that starts with * in quotes.";
        }
        return what.contains("flow")
                ? "Close each [ and {, and within them put a value that has ${…} or a comma in quotes."
                : "Check its indentation, and the space after each key's colon. Put the whole value in quotes if it starts with one, or has a colon and a space.";
    }

    private static Place placeOf(Path file, Node node) {
        return new Place(file, node.getStartMark().getLine() + 1);
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isAbsent() {
        return node.getTag().equals(Tag.NULL);
    }

    SetupException problem(String complaint) {
        return place.problem(name + " " + complaint);
    }

    /** Never blank. */
    Typed text() {
        Typed text = anyText();
        if (text.text().isEmpty() || (isAbsent() && text.text().equals("~"))) {
            throw problem("has no value. Give it one, in quotes if it starts with # or &.");
        }
        return text;
    }

    private Typed anyText() {
        if (!(node instanceof ScalarNode scalar)) {
            throw problem("must be one value, not a list or a mapping. Put it in quotes if it starts with [ or {.");
        }
        if (!node.getTag().startsWith(Tag.PREFIX)) {
            throw problem("starts with !, which YAML takes for a tag. Put the value in quotes.");
        }
        return new Typed(scalar.getValue().strip(), place);
    }

    /** A single value counts as a list of one. */
    List<YamlValue> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream()
                        .map(item -> new YamlValue(placeOf(place.file(), item), name, item))
                        .toList()
                : List.of(this);
    }

    /** Of a list, or of text with commas. */
    List<Typed> words() {
        return items().stream()
                .map(YamlValue::text)
                .flatMap(item -> Stream.of(item.text().split(",", -1))
                        .map(String::strip)
                        .filter(word -> !word.isEmpty())
                        .map(word -> new Typed(word, item.place())))
                .toList();
    }

    /** In order, by their keys as typed. */
    Map<String, YamlValue> entries() {
        if (!(node instanceof MappingNode mapping)) {
            throw problem(
                    "must be lines of the form key: value, indented alike, with a space after the colon and no dash before the key.");
        }
        Map<String, YamlValue> entries = new LinkedHashMap<>();
        for (NodeTuple entry : mapping.getValue()) {
            Place at = placeOf(place.file(), entry.getKeyNode());
            String key = new YamlValue(at, "a key", entry.getKeyNode()).text().text();
            putOnce(entries, key, new YamlValue(at, key, entry.getValueNode()));
        }
        return entries;
    }

    private static void putOnce(Map<String, YamlValue> entries, String key, YamlValue value) {
        YamlValue earlier = entries.put(key, value);
        if (earlier != null) {
            throw value.problem("is also on line " + earlier.place.line() + ". Keep one of them.");
        }
    }

    /**
     * By the known keys, whose case and kind of separator are free. Keys that start with {@code x-} are the user's, for anchors.
     *
     * @param hints says where an unknown key belongs, if it can
     */
    Map<String, YamlValue> fields(List<String> known, Function<String, Optional<String>> hints) {
        Map<String, YamlValue> fields = new LinkedHashMap<>();
        entries().forEach((key, value) -> {
            if (!key.startsWith("x-")) {
                putOnce(
                        fields,
                        NameSuggestions.nearest(key, known, 0)
                                .orElseThrow(() -> value.place.problem("there is no key " + key + " here. "
                                        + hints.apply(key)
                                                .or(() -> NameSuggestions.nearest(
                                                                key, known, Math.max(2, key.length() / 2))
                                                        .map(near -> "Did you mean " + near + "?"))
                                                .orElse("There are " + String.join(", ", known) + "."))),
                        value);
            }
        });
        return fields;
    }

    /** Nested keys are joined by dots, and lists by commas. */
    Map<String, Typed> flattened() {
        Map<String, YamlValue> leaves = new LinkedHashMap<>();
        if (!isAbsent()) {
            entries().forEach((key, value) -> value.flatten(key, leaves, 0));
        }
        Map<String, Typed> settings = new LinkedHashMap<>();
        leaves.forEach((key, leaf) -> settings.put(
                key,
                new Typed(
                        leaf.items().stream().map(item -> item.anyText().text()).collect(joining(",")), leaf.place)));
        return settings;
    }

    private void flatten(String path, Map<String, YamlValue> leaves, int depth) {
        if (depth > MAX_DEPTH || leaves.size() > 10_000) {
            throw problem("nests more than " + MAX_DEPTH + " deep, or gives more than 10,000 settings.");
        }
        if (isMapping()) {
            entries().forEach((key, value) -> value.flatten(path + "." + key, leaves, depth + 1));
        } else {
            putOnce(leaves, path, this);
        }
    }
}
