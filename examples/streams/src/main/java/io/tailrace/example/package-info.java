/** An example of a Kafka Streams application that reads row events. */
package io.tailrace.example;
