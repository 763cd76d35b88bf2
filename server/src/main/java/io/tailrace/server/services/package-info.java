/**
 * The processes that a server runs, and their supervision.
 *
 * <p>May use: server.setup, pipeline.*, registry, support.*.
 */
package io.tailrace.server.services;
