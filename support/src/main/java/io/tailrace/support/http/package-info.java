/** HTTP calls with deadlines, size limits and failover. */
package io.tailrace.support.http;
