/**
 * Turns rows into documents, ids and mappings, and back. It sends no request.
 * <p>May use: events.*, sink.common.*.
 */
package io.tailrace.sink.elasticsearch.documents;
