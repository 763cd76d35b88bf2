/** The store's interface, and the format of its keys and values. */
package io.tailrace.reconciler.store;
