/**
 * What a sandbox consists of: its parts, folder, ports and addresses.
 * <p>May use: support.*, sandbox.process.
 */
package io.tailrace.sandbox.layout;
