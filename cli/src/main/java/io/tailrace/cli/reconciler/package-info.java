/** {@code tailrace reconciler}. */
package io.tailrace.cli.reconciler;
