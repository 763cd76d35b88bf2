/**
 * {@code tailrace tail}, and events as text.
 * <p>May use: cli.common, admin.*, core.*, events.*, support.*.
 */
package io.tailrace.cli.tail;
