/** Reads Connect's records as row events, and gives their values the forms that sinks store. */
package io.tailrace.sink.common.rows;
