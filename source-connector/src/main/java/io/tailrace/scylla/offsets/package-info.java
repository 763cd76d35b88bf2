/** How far each slice of a table has been read, and how Connect stores that. */
package io.tailrace.scylla.offsets;
