/** The file format of a commit log segment: header, sync markers, entries and index. */
package io.tailrace.agent.commitlog.segment;
