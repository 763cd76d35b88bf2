/**
 * The connector's settings, and each task's share of the token ring.
 * <p>May use: core.*, cql, pipeline.*, registry, support.*.
 */
package io.tailrace.scylla.config;
