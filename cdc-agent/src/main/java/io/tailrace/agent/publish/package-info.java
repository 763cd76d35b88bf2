/** Sends changes to Kafka, and parks those that cannot be sent. */
package io.tailrace.agent.publish;
