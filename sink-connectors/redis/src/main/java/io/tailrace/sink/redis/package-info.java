/** The Redis and Valkey sink: its connector, and what writes, heals and reads back its keys. */
package io.tailrace.sink.redis;
