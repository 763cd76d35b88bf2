/**
 * What both kinds of event are built from: Avro names, schemas and values for CQL types, keys and registry subjects.
 * <p>May use: registry, core.*.
 */
package io.tailrace.events.encoding;
