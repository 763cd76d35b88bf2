package io.tailrace.events;

import io.tailrace.core.merge.Change;
import io.tailrace.core.tables.TableDefinition;

/**
 * A change as read from its topic.
 *
 * @param table the definition that it was written under
 * @param publishedAt when the source encoded it, in milliseconds
 */
public record ChangeEvent(TableDefinition table, Change change, long generation, boolean snapshot, long publishedAt) {}
