/**
 * The sink's settings, and pipelined commands to one server or a cluster.
 * <p>May use: sink.common.*, support.*.
 */
package io.tailrace.sink.redis.client;
