/**
 * The sink's settings and index names, and the REST requests that it sends.
 * <p>May use: sink.elasticsearch.documents, sink.common.*, support.*.
 */
package io.tailrace.sink.elasticsearch.client;
