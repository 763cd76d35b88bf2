/**
 * The records of the control topic, through which sources, reconciler tasks and commands talk to each other.
 * <p>May use: pipeline.config, pipeline.kafka, pipeline.topics, core.*, events.*, support.*.
 */
package io.tailrace.pipeline.control;
