/**
 * Tells whether copies are complete up to a time, and what holds them back.
 *
 * <p>May use: admin.kafka, admin.status, agent.*, core.*, pipeline.*, support.*.
 */
package io.tailrace.admin.completion;
