package io.tailrace.sink.iceberg.layout;

import io.tailrace.core.tables.TableName;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.state.TopicRecords;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Which Cassandra column each field of a table stands for. It is stored in the table's properties, one for each fact, so that two
 * tasks which learn different facts lose none.
 */
public final class FieldLayout {
    public static final String SPELLING = "__key_spelling";
    public static final String ROW_VERSION = "__row_version";
    static final String OP = "__op";
    static final String CAUSE = "__cause";
    static final String WRITE_TIME = "__ts_us";

    static final String HEADER = "tailrace.table";
    static final String COLUMN = "tailrace.column.";
    static final String ABSENCE = "tailrace.absence.";
    static final int NO_KEY = -1;
    static final int OWN = -2;

    /**
     * @param source the Cassandra table, as its topic names it
     * @param key the signature of its primary key
     * @param keyDefinedAt the least there is while only tombstones have come
     * @param tableId empty if it is not known
     * @param madeAt a column that was defined before this belongs to an earlier table of that name
     */
    record Header(String source, boolean history, String key, long keyDefinedAt, String tableId, long madeAt) {}

    /** @param key its position in the primary key, {@link #NO_KEY}, or {@link #OWN} for a column of the sink's own */
    record Column(String name, int key, long definedAt) {}

    /** When a name was last dropped, and the row versions at which it last left capture and returned. */
    record Absence(long droppedAt, long excludedAt, long returnedAt) {
        static final Absence NONE = new Absence(Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);
    }

    final Header header;

    /** By field id, in the order of the schema. */
    final Map<Integer, Column> columns = new LinkedHashMap<>();

    final Map<String, Absence> absences = new HashMap<>();
    private final TableMetadata table;
    private final Set<String> lost = new HashSet<>();

    /** @throws TableBlockedException if the table is not the sink's copy of that source */
    public FieldLayout(TableIdentifier name, TableMetadata table, TableName source, boolean isHistory) {
        this.table = table;
        Header stored = TopicRecords.parse(table.properties().get(HEADER), Header.class);
        if (stored == null || !stored.source().equals(source.toString()) || stored.history() != isHistory) {
            throw new TableBlockedException(name
                    + (stored == null
                            ? " was not made by the sink"
                            : " already holds the " + (stored.history() ? "history" : "mirror") + " of "
                                    + stored.source())
                    + ". Change " + IcebergSettings.TABLE_NAME + ", or drop that table.");
        }
        header = stored;
        table.properties().keySet().stream()
                .filter(key -> key.startsWith(COLUMN))
                .forEach(lost::add);
        for (NestedField field : table.schema().columns()) {
            Column column = TopicRecords.parse(table.properties().get(COLUMN + field.fieldId()), Column.class);
            if (column != null) {
                columns.put(field.fieldId(), column);
                lost.remove(COLUMN + field.fieldId());
            }
        }
        PropertyUtil.propertiesWithPrefix(table.properties(), ABSENCE)
                .forEach((column, text) -> absences.put(
                        column, Objects.requireNonNullElse(TopicRecords.parse(text, Absence.class), Absence.NONE)));
    }

    public TableMetadata table() {
        return table;
    }

    /** Whether events are written to both alike. */
    public boolean isLike(FieldLayout other) {
        return table.uuid().equals(other.table.uuid())
                && table.currentSchemaId() == other.table.currentSchemaId()
                && table.defaultSpecId() == other.table.defaultSpecId()
                && header.equals(other.header)
                && absences.equals(other.absences);
    }

    /** The properties of the columns that someone else has dropped. */
    public Set<String> lostColumns() {
        return lost;
    }

    /** Is another whenever the rows' keys lie in other fields. */
    public String keyId() {
        return header.key() + keyIds();
    }

    List<Integer> keyIds() {
        return columns.entrySet().stream()
                .filter(column -> column.getValue().key() >= 0)
                .sorted(Comparator.comparingInt(column -> column.getValue().key()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The id of a column of the sink's own; empty if the table has none. */
    Optional<Integer> own(String name) {
        return columns.entrySet().stream()
                .filter(column -> column.getValue().key() == OWN
                        && column.getValue().name().equals(name))
                .map(Map.Entry::getKey)
                .findAny();
    }

    Absence absence(String name) {
        return absences.getOrDefault(name, Absence.NONE);
    }

    /** Two events of one shape get the same columns, if this is the same for their versions. */
    public int exclusionsBefore(long version) {
        int count = 0;
        for (Absence absence : absences.values()) {
            count += (absence.excludedAt() < version ? 1 : 0) + (absence.returnedAt() < version ? 1 : 0);
        }
        return count;
    }

    /** By field id, the Cassandra name of each column that is no part of the key. */
    public Map<Integer, String> valueNames() {
        Map<Integer, String> names = new LinkedHashMap<>();
        columns.forEach((id, column) -> {
            if (column.key() == NO_KEY
                    && column.definedAt() > absence(column.name()).droppedAt()
                    && column.definedAt() >= header.madeAt()) {
                names.put(id, column.name());
            }
        });
        return names;
    }
}
