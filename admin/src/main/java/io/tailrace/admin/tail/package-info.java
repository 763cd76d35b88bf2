/** Reads and decodes a table's events. */
package io.tailrace.admin.tail;
