/**
 * How each server is configured, launched and probed. A server that is a sink's target also gives that sink's
 * settings.
 * <p>May use: sandbox.layout, sandbox.process, support.*.
 */
package io.tailrace.sandbox.servers;
