package io.tailrace.sink.postgres.migration;

import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.PostgresSettings;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one table able to hold its events, and remembers what it looks like. */
public final class Migrator {
    private static final Logger LOG = LoggerFactory.getLogger(Migrator.class);

    public final LayoutCatalog catalog;
    private final SqlSession session;
    private final TargetTable target;

    private final PostgresSettings settings;

    private @Nullable PreparedTable known;

    public Migrator(SqlSession session, TargetTable target, PostgresSettings settings) {
        this.session = session;
        this.target = target;
        this.catalog = new LayoutCatalog(session, target);
        this.settings = settings;
    }

    public @Nullable PreparedTable known() {
        return known;
    }

    public void forget() {
        known = null;
    }

    /**
     * What all rows need blocks the table if it cannot be had. What only these rows need rejects them. After either, the
     * caller must roll back.
     */
    public void meet(TableRequirement required) throws SQLException {
        if (!required.extras().isEmpty()) {
            meet(required.withoutExtras());
        }
        if (known == null) {
            catalog.prepareSchema();
        } else if (isMet(known, required)) {
            return;
        }
        try {
            known = migrate(required);
        } catch (SQLException e) {
            SqlFailure failure = new SqlFailure(e);
            if (failure.isBeyondAnyTable()) {
                throw new RejectedRowException(
                        "Postgres cannot give the table its columns (" + failure + "). Exclude columns from capture.");
            }
            if (failure.isInTheWay() && !required.extras().isEmpty()) {
                throw new RejectedRowException(
                        "the table must be changed to hold it (" + failure + "). Remove what is in the way.");
            }
            throw e;
        }
        warnOfColumnsLeftOut(known);
    }

    private PreparedTable migrate(TableRequirement required) throws SQLException {
        Relation relation = catalog.lockAndRead();
        LayoutCatalog.Saved saved = catalog.load();
        PreparedTable found = saved == null ? null : saved.of(relation);
        Migration migration =
                Migration.plan(target, relation, saved == null ? null : saved.layout(), required, settings);
        if (found != null && migration.changesNothingIn(found) && !changesExclusions(found, required)) {
            session.commit();
            return found;
        }
        if (found != null && migration.startsAfresh()) {
            LOG.info("{} was made again with another key, so {} starts afresh", target.source(), target.quoted());
            if (settings.keepsOldRows() && found.layout().madeBySink()) {
                ArchiveTable.keep(session, found);
            }
        }
        if (relation != null && migration.table().disturbsViews()) {
            WideView.drop(session, target, relation);
        }
        for (String statement : migration.table().statements()) {
            session.define(statement);
        }
        PreparedTable altered = new PreparedTable(
                target, migration.layout(), Objects.requireNonNull(Relation.read(session, target)), "");
        WideView.refresh(session, altered);
        PreparedTable next = catalog.save(
                changesExclusions(altered, required)
                        ? ExcludedColumns.follow(session, altered, required)
                        : altered.layout(),
                altered.relation().lacksItsView()
                        ? Objects.requireNonNull(Relation.read(session, target))
                        : altered.relation());
        session.commit();
        return next;
    }

    private boolean isMet(PreparedTable stored, TableRequirement required) {
        try {
            return Migration.plan(target, stored.relation(), stored.layout(), required, settings)
                            .changesNothingIn(stored)
                    && !changesExclusions(stored, required);
        } catch (RejectedRowException | TableBlockedException e) {
            return false; // Only the table as it is now may refuse: someone may have fixed it.
        }
    }

    private boolean changesExclusions(PreparedTable stored, TableRequirement required) {
        return settings.keepsOldRows()
                && !ExcludedColumns.changedBy(required, stored.layout()).isEmpty();
    }

    private void warnOfColumnsLeftOut(PreparedTable stored) {
        List<Column> written = stored.written();
        List<String> leftOut = stored.layout().wanted().stream()
                .filter(column -> !written.contains(column))
                .map(Column::name)
                .toList();
        if (!leftOut.isEmpty()) {
            LOG.warn("{} lacks the columns {} of {}, so they are left out", target.quoted(), leftOut, target.source());
        }
    }
}
