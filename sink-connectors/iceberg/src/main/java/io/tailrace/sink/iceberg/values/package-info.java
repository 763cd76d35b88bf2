/**
 * CQL types, values and keys in Iceberg's forms.
 *
 * <p>May use: events.*, sink.common.*.
 */
package io.tailrace.sink.iceberg.values;
