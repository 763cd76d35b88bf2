package io.tailrace.sink.postgres;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.postgres.Layout.Column;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one table able to hold its events, and remembers what it looks like. */
final class Migrator {
    private static final Logger LOG = LoggerFactory.getLogger(Migrator.class);

    private final Session session;
    private final Target target;
    private final Catalog catalog;
    private final PostgresSettings settings;

    private @Nullable Stored known;

    Migrator(Session session, Target target, Catalog catalog, PostgresSettings settings) {
        this.session = session;
        this.target = target;
        this.catalog = catalog;
        this.settings = settings;
    }

    @Nullable
    Stored known() {
        return known;
    }

    void forget() {
        known = null;
    }

    /**
     * What all rows need blocks the table if it cannot be had. What only these rows need rejects them. After either, the
     * caller must roll back.
     */
    void meet(Need need) throws SQLException {
        if (!need.extras().isEmpty()) {
            meet(need.withoutExtras());
        }
        if (known == null) {
            catalog.prepareSchema();
        } else if (isMet(known, need)) {
            return;
        }
        try {
            known = migrate(need);
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            if (failure.isBeyondAnyTable()) {
                throw new RejectedRowException(
                        "Postgres cannot give the table its columns (" + failure + "). Exclude columns from capture.");
            }
            if (failure.isInTheWay() && !need.extras().isEmpty()) {
                throw new RejectedRowException(
                        "the table must be changed to hold it (" + failure + "). Remove what is in the way.");
            }
            throw e;
        }
        warnOfColumnsLeftOut(known);
    }

    private Stored migrate(Need need) throws SQLException {
        Relation relation = catalog.lockAndRead();
        Catalog.Saved saved = catalog.load();
        Stored found = saved == null ? null : saved.of(relation);
        Migration migration = Migration.plan(target, relation, saved == null ? null : saved.layout(), need, settings);
        if (found != null && migration.changesNothingIn(found) && !changesExclusions(found, need)) {
            session.commit();
            return found;
        }
        if (found != null && migration.startsAfresh()) {
            LOG.info("{} was made again with another key, so {} starts afresh", target.source(), target.quoted());
            if (settings.keepsOldRows() && found.layout().madeBySink()) {
                Archive.keep(session, target, found);
            }
        }
        if (relation != null && migration.table().disturbsViews()) {
            WideView.drop(session, target, relation);
        }
        for (String statement : migration.table().statements()) {
            session.define(statement);
        }
        Stored altered = new Stored(migration.layout(), Objects.requireNonNull(Relation.read(session, target)), "");
        WideView.refresh(session, target, altered);
        Stored next = catalog.save(
                changesExclusions(altered, need) ? Exclusions.follow(session, altered, need) : altered.layout(),
                altered.relation().lacksItsView()
                        ? Objects.requireNonNull(Relation.read(session, target))
                        : altered.relation());
        session.commit();
        return next;
    }

    private boolean isMet(Stored stored, Need need) {
        try {
            return Migration.plan(target, stored.relation(), stored.layout(), need, settings)
                            .changesNothingIn(stored)
                    && !changesExclusions(stored, need);
        } catch (RejectedRowException | TableBlockedException e) {
            return false; // Only the table as it is now may refuse: someone may have put it right.
        }
    }

    private boolean changesExclusions(Stored stored, Need need) {
        return settings.keepsOldRows()
                && !Exclusions.changedBy(need, stored.layout()).isEmpty();
    }

    private void warnOfColumnsLeftOut(Stored stored) {
        List<Column> written = stored.written();
        List<String> leftOut = stored.layout().wanted().stream()
                .filter(column -> !written.contains(column))
                .map(Column::name)
                .toList();
        if (!leftOut.isEmpty()) {
            LOG.warn(
                    "{} has no columns to take {} of {}, so they are left out",
                    target.quoted(),
                    leftOut,
                    target.source());
        }
    }
}
