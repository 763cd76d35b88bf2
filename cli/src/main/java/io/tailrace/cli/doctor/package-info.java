/**
 * {@code tailrace doctor}.
 * <p>May use: cli.common, admin.*.
 */
package io.tailrace.cli.doctor;
