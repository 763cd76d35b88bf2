/**
 * {@code tailrace repartition}.
 * <p>May use: cli.common, admin.*, pipeline.*.
 */
package io.tailrace.cli.repartition;
