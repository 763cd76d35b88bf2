/**
 * Table names, definitions and capture generations.
 * <p>May use: core.merge, core.types.
 */
package io.tailrace.core.tables;
