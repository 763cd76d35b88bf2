/**
 * An example of a Kafka Streams application that reads row events.
 * <p>May use: avro.
 */
package io.tailrace.example;
