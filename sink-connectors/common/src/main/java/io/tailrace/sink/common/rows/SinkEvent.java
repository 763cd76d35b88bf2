package io.tailrace.sink.common.rows;

import io.tailrace.events.Cause;
import io.tailrace.events.encoding.CqlParameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * One version of one row. Read the images through the fields of the shape: they may have others.
 *
 * @param key the record's key, whose fields match {@link RowShape#key()} by position. Address the row by this and not by
 *     the images, in which a user type follows ALTER TYPE.
 * @param identity the key as a JSON array, equal for every event of the row and for no other row of its table
 * @param before the row as it was; null for an insert, a bare tombstone or an unwrapped update
 * @param after the whole row, or null if it is deleted
 */
public record SinkEvent(
        SinkRecord record,
        RowShape shape,
        Struct key,
        String identity,
        long version,
        @Nullable Struct before,
        @Nullable Struct after) {

    /** The row topic, whatever a transform has renamed it to. */
    public String topic() {
        return record.originalTopic();
    }

    public boolean isDelete() {
        return after == null;
    }

    /** Whether a target that keeps deleted rows or old versions is to erase all that it has of the row up to this version. */
    public boolean forgets() {
        return after == null && before == null && Cause.FORGET.label().equals(detail(CqlParameters.CAUSE));
    }

    /** Whether a selection has made this delete of a version that exists. A replay under other rules brings that version. */
    public boolean isBySelection() {
        return after == null && record.headers().lastWithName(CqlParameters.BY_SELECTION) != null;
    }

    /** Whether it stands for a row that was not selected before either. */
    public boolean isUnselected() {
        return after == null && CqlParameters.UNSELECTED.equals(detail(CqlParameters.CAUSE));
    }

    /** An unwrapped record does not show whether it is one. */
    public boolean isInsert() {
        return after != null && before == null && !isUnwrapped();
    }

    /** The row as a JSON object, by its real column names. A delete has none. Throws {@link RejectedRowException}. */
    public String json() {
        return CanonicalJson.row(shape, Objects.requireNonNull(after, "A delete has no row"));
    }

    /** As {@link #json}, for an event that has a before image. */
    public String beforeJson() {
        return CanonicalJson.row(shape, Objects.requireNonNull(before, "The event has no before image"));
    }

    /** Each part of the key as {@link CanonicalJson#text}. The clustering parts of a static-only row are null. */
    public List<@Nullable String> keyParts() {
        List<@Nullable String> parts = new ArrayList<>();
        for (Field field : key.schema().fields()) {
            parts.add(CanonicalJson.text(field.schema(), key.get(field)));
        }
        return parts;
    }

    /** The real names that the key's columns had when the key was first written. A rename does not change them. */
    public List<String> keyNames() {
        return key.schema().fields().stream().map(SchemaParameters::cqlName).toList();
    }

    /** Whether a transform has taken the row out of its envelope, so that an update has lost its before image. */
    public boolean isUnwrapped() {
        return record.value() instanceof Struct value && !SinkEventReader.isEnvelope(value.schema());
    }

    /** A field of the envelope or its source, such as {@code op} or {@code ts_us}; null if the record has lost it. */
    public @Nullable String detail(String name) {
        return SinkEventReader.detail(record, name);
    }

    /** The later of two events of one row. A delete and its tombstone have one version, and the delete says more. */
    public SinkEvent orNewer(SinkEvent other) {
        return other.version > version || (other.version == version && before == null && other.before != null)
                ? other
                : this;
    }

    public SinkEvent withShape(RowShape other) {
        return new SinkEvent(record, other, key, identity, version, before, after);
    }

    /** A bare tombstone for every version of the row before this one. */
    public SinkEvent deleteOfEarlier() {
        return new SinkEvent(record, RowShape.ofKey(key.schema()), key, identity, version - 1, null, null);
    }

    /** Where the event is, and nothing of what it holds. */
    @Override
    public String toString() {
        return shape.table() + " at " + SinkEventReader.position(record);
    }
}
