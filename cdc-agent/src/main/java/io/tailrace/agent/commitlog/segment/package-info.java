/**
 * The file format of a commit log segment: header, sync markers, entries and index.
 * <p>May use: agent.decode, support.*.
 */
package io.tailrace.agent.commitlog.segment;
