/**
 * How both sources write to Kafka: change events, control records and parked entries, and when they count as
 * acknowledged.
 * <p>May use: pipeline.config, pipeline.control, pipeline.parked, pipeline.topics, core.*, events.*, registry,
 * support.*.
 */
package io.tailrace.pipeline.publish;
