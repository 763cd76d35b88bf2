package io.tailrace.core.tables;

import io.tailrace.core.types.CqlType;

/**
 * The latest drop of a column. It stays on record when the name is added again.
 *
 * @param hidesUpTo cells with this timestamp or a lower one are gone: {@code dropped_time}, in microseconds
 * @param definedAt the write time of its row in {@code system_schema.dropped_columns}. A {@code Column} of this name
 *     exists only if it was defined later.
 */
public record DroppedColumn(String name, CqlType type, boolean isStatic, long hidesUpTo, long definedAt) {}
