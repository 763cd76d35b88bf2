package io.tailrace.sandbox.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.support.process.Ports;
import org.junit.jupiter.api.Test;

class PortsTest {
    @Test
    void messagesNameTheAddressThatServersBind() {
        assertThat(Ports.loopback(20_000).getHostString()).isEqualTo("127.0.0.1");
    }
}
