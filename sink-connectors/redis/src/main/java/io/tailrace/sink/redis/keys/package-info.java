/**
 * The templates that give a row its keys, and their validation.
 * <p>May use: sink.redis.client, sink.common.*, support.*.
 */
package io.tailrace.sink.redis.keys;
