/** The templates that give a row its keys, and their validation. */
package io.tailrace.sink.redis.keys;
