/**
 * The Elasticsearch and OpenSearch sink: its connector, and what writes, heals and reads back its indices.
 * <p>May use: sink.elasticsearch.client, sink.elasticsearch.documents, sink.elasticsearch.index, sink.common.*.
 */
package io.tailrace.sink.elasticsearch;
