/** {@code tailrace doctor}. */
package io.tailrace.cli.doctor;
