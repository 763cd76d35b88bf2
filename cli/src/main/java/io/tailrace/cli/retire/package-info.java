/** {@code tailrace retire}. */
package io.tailrace.cli.retire;
