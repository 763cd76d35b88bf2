/** The sink's settings, and pipelined commands to one server or a cluster. */
package io.tailrace.sink.redis.client;
