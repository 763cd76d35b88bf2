/** The records of the control topic, through which sources, reconciler tasks and commands talk to each other. */
package io.tailrace.pipeline.control;
