/** Table names, definitions and capture generations. */
package io.tailrace.core.tables;
