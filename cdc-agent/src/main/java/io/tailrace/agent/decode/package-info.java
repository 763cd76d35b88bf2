/**
 * Cassandra's binary encoding of mutations, rows and cells, to changes. Start at {@link
 * io.tailrace.agent.decode.MutationDecoder}.
 * <p>May use: core.*, support.*.
 */
package io.tailrace.agent.decode;
