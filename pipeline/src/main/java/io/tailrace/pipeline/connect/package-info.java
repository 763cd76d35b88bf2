/**
 * A client that reads Kafka Connect's REST API.
 * <p>May use: support.*.
 */
package io.tailrace.pipeline.connect;
