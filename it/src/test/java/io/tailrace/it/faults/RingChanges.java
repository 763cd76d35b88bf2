package io.tailrace.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.Nodetool;
import io.tailrace.it.RingMember;
import io.tailrace.it.Stack;
import java.util.UUID;

/** Ranges change hands. The rows that have one replica are streamed, so the source loses none. */
record RingChanges(Processes processes, Workload workload) {
    Fault leaveAndJoin(int number) {
        RingMember member = new RingMember(number);
        Fault.Strike strike = () -> {
            UUID before = Stack.node(number).getHostId();
            processes.whileAway(member.node(), () -> {
                member.decommission();
                workload.await(5 * Workload.PER_SECOND);
                member.bootstrap();
                return true;
            });
            processes.start(member.agent());
            assertThat(Stack.node(number).getHostId()).isNotEqualTo(before);
            for (int node = 1; node <= Stack.NODES; node++) {
                // Rows that a node has given away would come back with their range, deleted or not.
                new Nodetool(node).cleanup(Workload.SINGLE);
            }
            return before + " was decommissioned, and " + Stack.node(number).getHostId() + " has joined";
        };
        return Fault.on(member.node(), strike, member.agent());
    }
}
