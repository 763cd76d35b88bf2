/** Merges a table's changes into its stored rows, and decides which row events follow. */
package io.tailrace.reconciler.merge;
