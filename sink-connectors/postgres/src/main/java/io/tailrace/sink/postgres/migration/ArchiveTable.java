package io.tailrace.sink.postgres.migration;

import io.tailrace.sink.postgres.catalog.LayoutCatalog;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import io.tailrace.sink.postgres.settings.TargetTable;
import java.sql.SQLException;
import java.util.Objects;

/** Where a table that keeps old rows puts them when its Cassandra table is made again with another key. */
final class ArchiveTable {
    private ArchiveTable() {}

    /** Copies the rows, with their layout, so that late events of the old table can still be written there. */
    static void keep(SqlSession session, PreparedTable old) throws SQLException {
        Relation relation = old.relation();
        if (!session.hasRow(relation.name())) {
            return;
        }
        TargetTable archive = old.target()
                .archive(Objects.requireNonNullElse(old.layout().form().signature(), "earlier"));
        moveAside(session, archive);
        String name = relation.isWide() ? archive.storage() : archive.quoted();
        session.define(
                "CREATE TABLE " + name + " (LIKE " + relation.name() + " INCLUDING DEFAULTS INCLUDING IDENTITY)");
        session.define("INSERT INTO " + name + " OVERRIDING SYSTEM VALUE SELECT * FROM " + relation.name());
        for (Column column : old.layout().key()) {
            session.define("ALTER TABLE " + name + " ALTER " + column.quoted() + " DROP NOT NULL");
        }
        session.define("ALTER TABLE " + name + " REPLICA IDENTITY FULL, ADD CONSTRAINT "
                + SqlNames.quote(SqlNames.keyConstraint(archive.table())) + " UNIQUE NULLS NOT DISTINCT "
                + old.keyNames());
        Relation copy = Objects.requireNonNull(Relation.read(session, archive));
        WideView.refresh(session, new LayoutCatalog(session, archive).save(old.layout(), copy));
    }

    /** A still earlier table had a key like this one. */
    private static void moveAside(SqlSession session, TargetTable archive) throws SQLException {
        Relation earlier = Relation.read(session, archive);
        if (earlier == null) {
            return;
        }
        String name = SqlNames.table(archive.table() + "_" + earlier.oid());
        WideView.drop(session, archive, earlier);
        if (earlier.isOurs()) {
            session.define("ALTER TABLE " + earlier.name() + " RENAME CONSTRAINT "
                    + SqlNames.quote(SqlNames.keyConstraint(archive.table())) + " TO "
                    + SqlNames.quote(SqlNames.keyConstraint(name)));
        }
        session.define("ALTER TABLE " + earlier.name() + " RENAME TO " + SqlNames.quote(name));
    }
}
