package io.tailrace.sink.common.healing;

import io.tailrace.events.encoding.AvroNames;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SchemaParameters;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.settings.ConfiguredTransform;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.support.settings.NameSuggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Keeps a misspelt name in a transform's list of columns from letting the real column through. A name is right, for all
 * tables and for good, once any table has had it; the tasks note that in the target. Until then it may be meant for a table
 * that is yet to come, so only a table with a column that looks like it waits.
 */
final class ColumnListCheck {
    private record Name(String text, ConfiguredTransform transform, String setting, List<String> list) {
        boolean mayApplyTo(SinkEvent event) {
            return transform.mayApplyTo(event.record());
        }
    }

    /** The form in the target. */
    record Found(String connector, String column) {}

    private final TargetStore store;
    private final String connector;
    private final List<Name> unproven = new ArrayList<>();

    ColumnListCheck(TargetStore store, SinkSettings settings) {
        this.store = store;
        this.connector = settings.connector();
        for (ConfiguredTransform transform : settings.transforms()) {
            transform
                    .columnLists()
                    .forEach((setting, list) ->
                            list.forEach(name -> unproven.add(new Name(name, transform, setting, list))));
        }
    }

    /** Comes before the events are written. Throws {@link TableBlockedException}. */
    @SuppressWarnings("ReferenceEquality") // It only saves work.
    void check(List<SinkEvent> events) {
        List<SinkEvent> examples = new ArrayList<>();
        for (int i = 0; i < events.size() && !unproven.isEmpty(); i++) {
            SinkEvent event = events.get(i);
            if (event.isUnwrapped()
                    && (i == 0 || event.shape() != events.get(i - 1).shape())) {
                examples.add(event);
            }
        }
        // First, since other tables may be waiting for it, and so may this one's rows from before the column was added.
        examples.forEach(event -> unproven.removeIf(name -> name.mayApplyTo(event) && isProvenBy(event, name)));
        examples.forEach(event -> unproven.removeIf(name -> name.mayApplyTo(event) && requireProof(event, name)));
    }

    private boolean isProvenBy(SinkEvent event, Name name) {
        RowShape shape = event.shape();
        String column = AvroNames.original(name.text());
        boolean isProven = shape.sourceFields().contains(name.text())
                || event.record().valueSchema().field(name.text()) != null
                || shape.dropped().containsKey(column)
                || shape.excluded().contains(column);
        if (isProven) {
            var unused = store.replace(key(name), null, TopicRecords.format(new Found(connector, name.text())));
        }
        return isProven;
    }

    /** Returns whether the table has needed the proof, and another task has left it. */
    private boolean requireProof(SinkEvent event, Name name) {
        RowShape shape = event.shape();
        List<String> others = new ArrayList<>(shape.sourceFields());
        others.removeAll(name.list());
        shape.key().forEach(column -> others.remove(column.field().name()));
        Optional<String> meant = lookalike(name.text(), others);
        if (meant.isPresent() && store.read(List.of(key(name))).isEmpty()) {
            boolean mayBeRemoved = name.setting().endsWith(".exclude")
                    && SchemaParameters.get(event.record().valueSchema(), CqlParameters.COLUMNS) == null;
            throw new TableBlockedException(name.setting() + " names " + name.text()
                    + ", which no table has had so far, and " + shape.table() + " has " + meant.get()
                    + ". Correct the name, or limit the transform to its tables with a TopicNameMatches predicate."
                    + (mayBeRemoved
                            ? " If it is correct, unwrap with io.tailrace.smt.Unwrap, which lets the sink see removed columns."
                            : ""));
        }
        return meant.isPresent();
    }

    private static Optional<String> lookalike(String name, List<String> columns) {
        return NameSuggestions.nearest(name, columns, name.length() < 4 ? 1 : Math.max(2, name.length() / 3))
                .or(() -> columns.stream()
                        .filter(column -> isPartOf(name, column) || isPartOf(column, name))
                        .findFirst());
    }

    private static boolean isPartOf(String part, String whole) {
        return part.length() > 2 && whole.toLowerCase(Locale.ROOT).contains(part.toLowerCase(Locale.ROOT));
    }

    private String key(Name name) {
        return "column:" + Hashes.name(name.text() + "\n" + connector);
    }
}
