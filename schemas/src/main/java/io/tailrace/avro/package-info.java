/**
 * The Connect converter between Connect data and Avro in the registry's wire format.
 * <p>May use: registry.
 */
package io.tailrace.avro;
