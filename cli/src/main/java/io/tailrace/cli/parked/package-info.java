/** {@code tailrace parked}, with list, replay and discard. */
package io.tailrace.cli.parked;
