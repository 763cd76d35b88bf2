/**
 * {@code tailrace sandbox}, with up and down.
 * <p>May use: sandbox.*.
 */
package io.tailrace.cli.sandbox;
