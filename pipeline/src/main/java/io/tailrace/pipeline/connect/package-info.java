/** A client that reads Kafka Connect's REST API. */
package io.tailrace.pipeline.connect;
