/** The two kinds of failure that callers tell apart: fix the setup, or retry later. */
package io.tailrace.support.errors;
