package io.tailrace.smt.where;

import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Reads the parameters of Connect schemas, where the schema and its map may both be null. */
public final class Labels {
    private Labels() {}

    public static @Nullable String of(@Nullable Schema schema, String name) {
        return schema == null || schema.parameters() == null
                ? null
                : schema.parameters().get(name);
    }
}
