/**
 * The server command.
 *
 * <p>May use: reconciler, server, server.*.
 */
package io.tailrace.cli.server;
