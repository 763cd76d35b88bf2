/** The commands and Lua scripts of the two modes, mirror and invalidate. */
package io.tailrace.sink.redis.modes;
