/** The command behind {@code bench/run}. */
package io.tailrace.bench;
