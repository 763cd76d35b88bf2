/** Splits a poll into writes, and runs large ones in the background. */
package io.tailrace.sink.common.write;
