/** Starts and stops a whole pipeline of real servers, as child processes on loopback. */
package io.tailrace.sandbox;
