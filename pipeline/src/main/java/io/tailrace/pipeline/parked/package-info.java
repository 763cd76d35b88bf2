/** The parked topic's format, and reading it. It holds what could not be published or merged. */
package io.tailrace.pipeline.parked;
