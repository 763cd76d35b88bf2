/**
 * The web console: puts its server, its API and its view of the pipeline together.
 * <p>May use: console.*, admin.*, agent.*, core.*, pipeline.*, support.*, verifier.*.
 */
package io.tailrace.console;
