/** Erases a column that is masked or excluded from the rows that a target keeps after their delete. */
package io.tailrace.sink.common.erasure;
