/**
 * What both kinds of event are built from: Avro names, schemas and values for CQL types, keys and registry subjects.
 */
package io.tailrace.events.encoding;
