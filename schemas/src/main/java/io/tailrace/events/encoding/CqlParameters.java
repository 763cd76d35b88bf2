package io.tailrace.events.encoding;

/** The names under which events carry their table's definition: Connect schema parameters, and one header. */
public final class CqlParameters {
    /** On keys and envelopes. */
    public static final String KEYSPACE = "cql.keyspace";

    /** On keys and envelopes. */
    public static final String TABLE = "cql.table";

    /** On keys and envelopes: the table's id, which is new when it is made again. Schemas of release 0.1.0 lack it. */
    public static final String TABLE_ID = "cql.table_id";

    /** On keys and envelopes: {@link #ROW_EVENTS} or {@link #CHANGE_EVENTS}. */
    public static final String EVENTS = "cql.events";

    public static final String ROW_EVENTS = "row";
    public static final String CHANGE_EVENTS = "change";

    /** On envelopes: a JSON object of column name to the microsecond time of its drop. Absent if there is none. */
    public static final String DROPPED = "cql.dropped";

    /** On envelopes: a JSON array of the columns whose values stay at the source. Absent if there is none. */
    public static final String EXCLUDED = "cql.excluded";

    /** On rows that Unwrap has made: the names of the columns' fields before any later transform, joined by commas. */
    public static final String COLUMNS = "cql.columns";

    /** On columns and fields of user types: the real name, however Avro had to spell it. */
    public static final String NAME = "cql.name";

    /** On columns: one of the two kinds below, or static or regular. */
    public static final String KIND = "cql.kind";

    public static final String PARTITION_KEY = "partition_key";
    public static final String CLUSTERING = "clustering";

    /** On columns: a time in microseconds that grows when the column is renamed or added again, or its type altered. */
    public static final String DEFINED_AT = "cql.defined_at";

    /** On values at every depth: a native type's name, or list, set, map, tuple, udt or vector. */
    public static final String TYPE = "cql.type";

    /** The header of every row event and tombstone, in ASCII decimal, and the same number's field in the source. */
    public static final String ROW_VERSION = "row_version";

    /** The header of deletes and tombstones, and the same word's field in the source. */
    public static final String CAUSE = "cause";

    /** The cause of a tombstone that a selection puts in place of an event whose row it does not select. */
    public static final String UNSELECTED = "unselected";

    /** The header of each delete and tombstone that a selection makes. Under other rules, that version of the row is no delete. */
    public static final String BY_SELECTION = "by_selection";

    private CqlParameters() {}
}
