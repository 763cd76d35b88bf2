/**
 * {@code tailrace status}, and its screen.
 * <p>May use: cli.common, admin.*, pipeline.*.
 */
package io.tailrace.cli.status;
