/**
 * Checks a deployment, and gives each finding with its remedy.
 * <p>May use: admin.kafka, admin.status, agent.*, core.*, cql, pipeline.*, registry, support.*.
 */
package io.tailrace.admin.doctor;
