/**
 * What a server keeps in its folder, and the settings that it gives its clients.
 *
 * <p>May use: apply.*, pipeline.*, registry, support.*.
 */
package io.tailrace.server.setup;
