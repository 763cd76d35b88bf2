/** {@code tailrace tail}, and events as text. */
package io.tailrace.cli.tail;
