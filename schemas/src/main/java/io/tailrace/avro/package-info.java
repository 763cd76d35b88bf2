/** The Connect converter between Connect data and Avro in the registry's wire format. */
package io.tailrace.avro;
