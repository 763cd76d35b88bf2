/**
 * Sends changes to Kafka, and parks those that cannot be sent.
 * <p>May use: agent.disk, agent.secret, agent.tables, agent.threads, core.*, events.*, pipeline.*, support.*.
 */
package io.tailrace.agent.publish;
