/**
 * Kafka as the commands see it: topics, consumer groups and their lag, and requests to the running services.
 * <p>May use: pipeline.*, support.*.
 */
package io.tailrace.admin.kafka;
