/** Gathers the state of the nodes, the reconciler, the sinks and the tables. */
package io.tailrace.admin.status;
