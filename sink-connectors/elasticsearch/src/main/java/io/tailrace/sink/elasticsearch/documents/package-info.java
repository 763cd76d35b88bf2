/** Turns rows into documents, ids and mappings, and back. It sends no request. */
package io.tailrace.sink.elasticsearch.documents;
