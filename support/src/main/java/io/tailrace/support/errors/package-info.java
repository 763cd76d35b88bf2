/**
 * The two kinds of failure that callers tell apart: fix the setup, or retry later.
 * <p>May use: no other package.
 */
package io.tailrace.support.errors;
