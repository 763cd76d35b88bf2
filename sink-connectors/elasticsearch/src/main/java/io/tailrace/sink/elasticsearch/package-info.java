/** The Elasticsearch and OpenSearch sink: its connector, and what writes, heals and reads back its indices. */
package io.tailrace.sink.elasticsearch;
