package io.tailrace.sink.postgres.statements;

import io.tailrace.sink.postgres.catalog.Overflow;
import io.tailrace.sink.postgres.catalog.PreparedTable;
import io.tailrace.sink.postgres.catalog.Relation.Attribute;
import io.tailrace.sink.postgres.catalog.TargetLayout.Column;
import io.tailrace.sink.postgres.jdbc.SqlFailure;
import io.tailrace.sink.postgres.jdbc.SqlSession;
import io.tailrace.sink.postgres.settings.SqlNames;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which column each cell of an {@link EncodedRow} is for, and the SQL that takes it there from the {@link BatchSql}. */
public final class CellMapping {
    private final PreparedTable stored;
    private final List<String> names = new ArrayList<>();
    private final List<Attribute> types = new ArrayList<>();
    private final Map<String, String> assignments = new LinkedHashMap<>();

    public CellMapping(PreparedTable stored) {
        this.stored = stored;
        Map<String, String> overflow = new LinkedHashMap<>();
        stored.layout().key().forEach(column -> add(column.target(), stored.attribute(column), assignments));
        for (Column column : stored.written()) {
            if (stored.overflows(column)) {
                // As it came, since that text reads the same under any settings.
                overflow.put(column.target(), "b.c" + names.size());
                add(column.target(), stored.attribute(column), new HashMap<>());
            } else {
                add(column.target(), stored.attribute(column), assignments);
            }
        }
        stored.mode().marks().forEach(mark -> add(mark.column, stored.relation().column(mark.column), assignments));
        if (stored.relation().isWide()) {
            assignments.put(SqlNames.OVERFLOW, Overflow.object(overflow));
        }
        assignments.put(SqlNames.ROW_VERSION, "b.version");
    }

    int width() {
        return names.size();
    }

    int indexOf(String column) {
        return names.indexOf(column);
    }

    /** The table's columns in order, each with its value. The version is the last. */
    Map<String, String> assignments() {
        return assignments;
    }

    /** The quoted names of those that are not of the key. */
    List<String> changing() {
        return assignments.keySet().stream()
                .skip(stored.layout().key().size())
                .map(SqlNames::quote)
                .toList();
    }

    /** Postgres does not say which column a bad value was for, so each is tried alone. It ends the transaction. */
    public @Nullable String columnThatRefuses(SqlSession session, EncodedRow row) throws SQLException {
        for (int i = 0; i < row.cells().size(); i++) {
            String cell = row.cells().get(i);
            String type = types.get(i).declared();
            try {
                if (cell != null) {
                    session.column(
                            "SELECT 1 FROM jsonb_to_record(jsonb_build_object('c', ?::text)) r(c " + type + ")", cell);
                }
            } catch (SQLException e) {
                if (!new SqlFailure(e).isAboutARow()) {
                    throw e;
                }
                return SqlNames.quote(names.get(i)) + " of type " + type;
            } finally {
                session.rollback();
            }
        }
        return null;
    }

    private void add(String name, Attribute type, Map<String, String> values) {
        values.put(name, "b.c" + names.size() + "::" + type.cast());
        names.add(name);
        types.add(type);
    }
}
