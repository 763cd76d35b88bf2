package io.tailrace.sink.elasticsearch;

import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.sink.elasticsearch.client.Reply;
import io.tailrace.sink.elasticsearch.documents.Mappings;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Struct;

/** Says why a row was refused. The server's own words quote values, so they only serve to choose a column. */
final class RejectionReasons {
    /** How the servers name a field. The first comes before any id or value. */
    private static final Pattern FIELD = Pattern.compile("(?:[Ff]ield|mapping for|introduction of|parse) ?=?[\\[\"]");

    private static final String PARENT = "] within [";

    private RejectionReasons() {}

    static String explain(SinkEvent event, String index, Reply answer) {
        if (answer.status() == Reply.TOO_LARGE) {
            return tooLarge(event);
        }
        String reasons = answer.reasons();
        Optional<SourceColumn> cause = named(event, reasons)
                .or(() -> event.shape().columns().stream()
                        .filter(column -> Mappings.isFloatVector(column.schema()) && reasons.contains("vector"))
                        .findFirst());
        return label(cause) + "the index " + index + " refuses it (" + answer.errorType()
                + "). Correct the value in Cassandra, or make an index whose mapping fits.";
    }

    private static String tooLarge(SinkEvent event) {
        Struct row = event.after();
        Optional<SourceColumn> largest = event.shape().values().stream()
                .max(Comparator.comparingInt(column -> row == null
                        ? 0
                        : CanonicalJson.of(column.schema(), row.get(column.field()))
                                .length()));
        return label(largest) + "the row is larger than the server takes in one request."
                + " Shorten it in Cassandra, or raise the server's http.max_content_length.";
    }

    private static Optional<SourceColumn> named(SinkEvent event, String reasons) {
        // A strict mapping names a field inside a user type first, and its column second.
        int parent = reasons.indexOf(PARENT);
        Optional<SourceColumn> found = parent < 0 ? Optional.empty() : at(event, reasons, parent + PARENT.length());
        Matcher field = FIELD.matcher(reasons);
        while (found.isEmpty() && field.find()) {
            found = at(event, reasons, field.end());
        }
        return found;
    }

    private static Optional<SourceColumn> at(SinkEvent event, String reasons, int start) {
        return event.shape().columns().stream()
                .filter(column -> "].\"".chars().anyMatch(end -> reasons.startsWith(column.name() + (char) end, start)))
                .max(Comparator.comparingInt(column -> column.name().length()));
    }

    private static String label(Optional<SourceColumn> cause) {
        return cause.map(column -> "column \"" + column.name() + "\": ").orElse("");
    }
}
