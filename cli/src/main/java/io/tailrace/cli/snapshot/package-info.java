/** {@code tailrace snapshot}. */
package io.tailrace.cli.snapshot;
