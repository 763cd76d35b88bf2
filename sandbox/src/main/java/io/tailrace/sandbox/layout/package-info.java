/** What a sandbox consists of: its parts, folder, ports and addresses. */
package io.tailrace.sandbox.layout;
