/**
 * Child processes, with their logs, pid files and settings files.
 *
 * <p>May use: support.clocks, support.errors.
 */
package io.tailrace.support.process;
