/**
 * The schema registry client and its wire format.
 * <p>May use: support.*.
 */
package io.tailrace.registry;
