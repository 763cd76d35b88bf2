/** Notices lost changes and lost state, asks for a resync, and completes it. */
package io.tailrace.reconciler.resync;
