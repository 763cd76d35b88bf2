/**
 * Starts and stops a whole pipeline of real servers, as child processes on loopback.
 * <p>May use: sandbox.layout, sandbox.process, sandbox.servers, support.*.
 */
package io.tailrace.sandbox;
