/**
 * What a task stores beside its rows: tables and generations, timers, sweeps and snapshot reports.
 * <p>May use: reconciler.store, core.*, events.*, pipeline.*, support.*.
 */
package io.tailrace.reconciler.state;
