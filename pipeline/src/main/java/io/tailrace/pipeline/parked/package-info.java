/**
 * The parked topic's format, and reading it. It holds what could not be published or merged.
 * <p>May use: pipeline.config, pipeline.kafka, pipeline.topics, support.*.
 */
package io.tailrace.pipeline.parked;
