/** {@code tailrace status}, and its screen. */
package io.tailrace.cli.status;
