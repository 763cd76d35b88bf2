/**
 * The commands and Lua scripts of the two modes, mirror and invalidate.
 * <p>May use: sink.redis.client, sink.redis.keys, events.*, sink.common.*.
 */
package io.tailrace.sink.redis.modes;
