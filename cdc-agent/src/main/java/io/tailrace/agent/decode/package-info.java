/**
 * Cassandra's binary encoding of mutations, rows and cells, to changes. Start at {@link
 * io.tailrace.agent.decode.MutationDecoder}.
 */
package io.tailrace.agent.decode;
