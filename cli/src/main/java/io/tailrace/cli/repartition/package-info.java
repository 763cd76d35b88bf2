/** {@code tailrace repartition}. */
package io.tailrace.cli.repartition;
