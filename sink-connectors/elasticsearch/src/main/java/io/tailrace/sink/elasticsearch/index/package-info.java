/**
 * Finds or creates a table's index, adds its fields, and replaces it when a type changes.
 * <p>May use: sink.elasticsearch.client, sink.elasticsearch.documents, sink.common.*.
 */
package io.tailrace.sink.elasticsearch.index;
