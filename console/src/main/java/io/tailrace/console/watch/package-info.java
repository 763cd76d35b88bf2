/**
 * Follows the pipeline's status, and cuts it into what each view shows.
 * <p>May use: admin.*, agent.*, core.*, pipeline.*, support.*.
 */
package io.tailrace.console.watch;
