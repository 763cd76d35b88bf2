/** One comparison with a peer in each class. */
package io.tailrace.bench.suites;
