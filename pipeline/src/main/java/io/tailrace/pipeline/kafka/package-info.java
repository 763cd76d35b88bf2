/**
 * Kafka clients with the settings that the guarantees rest on, and their errors in plain words.
 * <p>May use: pipeline.config, support.*.
 */
package io.tailrace.pipeline.kafka;
