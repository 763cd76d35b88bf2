/** The service that turns change events into row events: its entry point and its settings. */
package io.tailrace.reconciler;
