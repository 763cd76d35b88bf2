/**
 * The Redis and Valkey sink: its connector, and what writes, heals and reads back its keys.
 * <p>May use: sink.redis.client, sink.redis.keys, sink.redis.modes, sink.common.*, support.*.
 */
package io.tailrace.sink.redis;
