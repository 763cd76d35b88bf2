/** What a task stores beside its rows: tables and generations, timers, sweeps and snapshot reports. */
package io.tailrace.reconciler.state;
