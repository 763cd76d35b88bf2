/**
 * {@code tailrace retire}.
 * <p>May use: cli.common, admin.*.
 */
package io.tailrace.cli.retire;
