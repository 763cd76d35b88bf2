package io.tailrace.sink.elasticsearch.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.Template;
import io.tailrace.sink.elasticsearch.documents.FieldNames;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/** Names indices. A name is checked before it is sent, since the server reads some as patterns or lists. */
public final class IndexNames {
    private static final int MAX_BYTES = 255;
    private static final Pattern FORM = Pattern.compile("(?![-_+]|\\.\\.?$)[^\\\\/*?\"<>|,#: \\p{Cntrl}]+");

    private final Template template;
    private final Map<String, Template> own = new HashMap<>();

    /**
     * Throws {@link ConfigException} if no table could have a valid name.
     *
     * @param ownFormats those of single tables, by {@code keyspace.table}
     */
    IndexNames(String format, Map<String, String> ownFormats) {
        template = parse(format);
        ownFormats.forEach((table, text) -> own.put(table, parse(text)));
    }

    static Template parse(String format) {
        Template template = Template.forNames(format);
        if (!isValid(template.fill(variable -> "x"))) {
            throw new ConfigException("An index's name has at most " + MAX_BYTES
                    + " bytes, does not start with - _ or +, and has no space and none of \\ / * ? \" < > | , # :");
        }
        return template;
    }

    public IndexTarget of(SinkEvent event) {
        String table = event.shape().table().toString();
        return new IndexTarget(own.getOrDefault(table, template).nameOf(event).toLowerCase(Locale.ROOT), table);
    }

    /** Whether the format means to give each table an index of its own. */
    public boolean tellsTablesApart() {
        return !template.variables().isEmpty();
    }

    /** A valid name that starts like the given one, and differs for each seed. Indices have these: it must never change. */
    public static String derive(String name, String seed) {
        return Hashes.cutToFit(name.replaceFirst("^[-_+]+", ""), "-" + FieldNames.hash(seed), MAX_BYTES);
    }

    static String path(String name) {
        return "/" + URLEncoder.encode(name, UTF_8);
    }

    public static boolean isValid(String name) {
        return FORM.matcher(name).matches() && name.getBytes(UTF_8).length <= MAX_BYTES;
    }
}
