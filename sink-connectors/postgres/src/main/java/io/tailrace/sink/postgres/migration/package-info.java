/** Creates and alters a table so that it can hold the events at hand. */
package io.tailrace.sink.postgres.migration;
