/**
 * HTTP calls with deadlines, size limits and failover.
 * <p>May use: support.secrets.
 */
package io.tailrace.support.http;
