/** {@code tailrace sandbox}, with up and down. */
package io.tailrace.cli.sandbox;
