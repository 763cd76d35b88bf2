/**
 * Topic settings in the forms that a broker's policy allows.
 *
 * <p>May use: support.*.
 */
package io.tailrace.pipeline.policy;
