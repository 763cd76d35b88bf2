package io.tailrace.sink.postgres;

import io.tailrace.sink.postgres.Layout.Column;
import java.sql.SQLException;
import java.util.Objects;

/** Where a table that keeps old rows puts them when its Cassandra table is made again with another key. */
final class Archive {
    private Archive() {}

    /** Copies the rows, with their layout, so that late events of the old table can still be written there. */
    static void keep(Session session, Target target, Stored old) throws SQLException {
        Relation relation = old.relation();
        if (session.column("SELECT 1 FROM " + relation.name() + " LIMIT 1").isEmpty()) {
            return;
        }
        Target archive =
                target.archive(Objects.requireNonNullElse(old.layout().form().signature(), "earlier"));
        moveAside(session, archive);
        String name = relation.isWide() ? archive.storage() : archive.quoted();
        session.define(
                "CREATE TABLE " + name + " (LIKE " + relation.name() + " INCLUDING DEFAULTS INCLUDING IDENTITY)");
        session.define("INSERT INTO " + name + " OVERRIDING SYSTEM VALUE SELECT * FROM " + relation.name());
        for (Column column : old.layout().key()) {
            session.define("ALTER TABLE " + name + " ALTER " + column.quoted() + " DROP NOT NULL");
        }
        session.define("ALTER TABLE " + name + " REPLICA IDENTITY FULL, ADD CONSTRAINT "
                + Names.quote(Names.keyConstraint(archive.table())) + " UNIQUE NULLS NOT DISTINCT " + old.keyNames());
        Relation copy = Objects.requireNonNull(Relation.read(session, archive));
        WideView.refresh(session, archive, new Catalog(session, archive).save(old.layout(), copy));
    }

    /** A still earlier table had a key like this one. */
    private static void moveAside(Session session, Target archive) throws SQLException {
        Relation earlier = Relation.read(session, archive);
        if (earlier == null) {
            return;
        }
        String name = Names.table(archive.table() + "_" + earlier.oid());
        WideView.drop(session, archive, earlier);
        if (earlier.isOurs()) {
            session.define("ALTER TABLE " + earlier.name() + " RENAME CONSTRAINT "
                    + Names.quote(Names.keyConstraint(archive.table())) + " TO "
                    + Names.quote(Names.keyConstraint(name)));
        }
        session.define("ALTER TABLE " + earlier.name() + " RENAME TO " + Names.quote(name));
    }
}
