/**
 * Child processes, their files and their ports.
 * <p>May use: support.*.
 */
package io.tailrace.sandbox.process;
