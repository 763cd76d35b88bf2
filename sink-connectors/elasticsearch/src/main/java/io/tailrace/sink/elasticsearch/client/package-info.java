/** The sink's settings and index names, and the REST requests that it sends. */
package io.tailrace.sink.elasticsearch.client;
