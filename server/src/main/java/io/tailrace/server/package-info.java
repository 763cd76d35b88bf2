/**
 * The whole middle of a pipeline as one service.
 *
 * <p>May use: server.services, server.setup, apply, apply.*, pipeline.*, registry, support.*.
 */
package io.tailrace.server;
