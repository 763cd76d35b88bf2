package io.tailrace.sink.postgres;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetStore;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a task needs of Postgres to heal its tables. No transaction outlasts a call, or a page of a scan. */
final class PostgresStore implements TargetStore {
    private interface Query<T> {
        T run(Session session, Target target, Stored stored) throws SQLException;
    }

    private final PostgresSettings settings;
    private final Target.Format tableNames;
    private final Link link;
    private final Incarnations incarnations;

    PostgresStore(PostgresSettings settings) {
        this.settings = settings;
        this.tableNames = settings.tableNames();
        this.link = new Link(settings);
        this.incarnations = new Incarnations(settings);
    }

    @Override
    public Map<String, String> read(Collection<String> keys) {
        return link.run(null, session -> Records.open(session).read(keys));
    }

    @Override
    public boolean replace(String key, @Nullable String expected, @Nullable String value) {
        return link.run(null, session -> Records.open(session).replace(key, expected, value));
    }

    @Override
    public String placeOf(SinkEvent event) {
        return tableNames.targetOf(event).place();
    }

    @Override
    public @Nullable String incarnation(String place) {
        Target target = Target.at(place);
        return link.run(target, session -> incarnations.of(session, target)).orElse(null);
    }

    @Override
    public boolean isMirror() {
        return !settings.keepsOldRows();
    }

    @Override
    public boolean mayHoldRows(String place) {
        Target target = Target.at(place);
        return link.run(target, session -> {
            session.begin();
            Relation relation = Relation.read(session, target);
            return relation != null
                    && relation.columns().containsKey(Names.ROW_VERSION)
                    && !session.column("SELECT 1 FROM " + relation.name() + " LIMIT 1")
                            .isEmpty();
        });
    }

    @Override
    public List<String> addresses(String place, List<SinkEvent> events) {
        return events.isEmpty()
                ? List.of()
                : query(place, (session, target, stored) -> new Sweep(session, target, stored).addresses(events));
    }

    @Override
    public void scan(String place, Consumer<List<Row>> pages) {
        for (Blocks blocks : query(place, (session, target, stored) -> Blocks.of(session, stored.relation()))) {
            List<Row> page = query(place, (session, target, stored) -> new Sweep(session, target, stored).page(blocks));
            if (!page.isEmpty()) {
                pages.accept(page);
            }
        }
    }

    @Override
    public void remove(String place, List<Row> rows) {
        var unused = query(place, (session, target, stored) -> {
            // Alone, as any delete is, so that it cannot deadlock with a task that stores rows.
            if (!new Catalog(session, target).lockAt(stored, true)) {
                throw new TableBlockedException(target.quoted() + " is being changed.");
            }
            new Sweep(session, target, stored).remove(rows);
            session.commit();
            return rows;
        });
    }

    /** Empty unless the table is a mirror of the place's own source. */
    private <T> List<T> query(String place, Query<List<T>> query) {
        Target target = Target.at(place);
        return link.run(target, session -> {
            session.begin();
            Stored stored = new Catalog(session, target).peek();
            if (stored == null
                    || stored.layout().mode() != Mode.MIRROR
                    || !stored.layout().source().equals(target.source().toString())) {
                return List.of();
            }
            Keys.require(
                    target,
                    stored.layout(),
                    stored.relation(),
                    new Alterations(target, stored.relation(), stored.layout()),
                    true);
            return query.run(session, target, stored);
        });
    }

    @Override
    public void close() {
        link.close();
    }
}
