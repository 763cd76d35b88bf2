package io.tailrace.support.http;

import java.util.List;
import java.util.function.Function;

/** Uses one server until it is unavailable, and then the next. Requests must be safe to repeat. Thread-safe. */
public final class Failover<S> {
    private final List<S> servers;
    private final Class<? extends RuntimeException> outage;
    private volatile int current;

    /** @param outage what a request throws when another server may do better */
    public Failover(List<S> servers, Class<? extends RuntimeException> outage) {
        this.servers = servers;
        this.outage = outage;
    }

    /** If no server answers, this throws the last one's failure. */
    public <T> T call(Function<S, T> request) {
        int first = current;
        for (int tried = 1; ; tried++) {
            try {
                return request.apply(servers.get((first + tried - 1) % servers.size()));
            } catch (RuntimeException e) {
                if (!outage.isInstance(e) || tried == servers.size()) {
                    throw e;
                }
                current = (first + tried) % servers.size();
            }
        }
    }
}
