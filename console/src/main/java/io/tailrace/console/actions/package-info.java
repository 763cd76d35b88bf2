/**
 * What the console can be asked to do: each action's plan, and its run in the background.
 * <p>May use: console.watch, admin.*, agent.*, core.*, pipeline.*, support.*, verifier.*.
 */
package io.tailrace.console.actions;
