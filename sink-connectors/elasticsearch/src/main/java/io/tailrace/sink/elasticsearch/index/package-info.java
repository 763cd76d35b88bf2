/** Finds or creates a table's index, adds its fields, and replaces it when a type changes. */
package io.tailrace.sink.elasticsearch.index;
