package io.tailrace.console;

import io.tailrace.admin.status.StatusFeed;
import io.tailrace.console.actions.ActionRuns;
import io.tailrace.console.http.ConsoleAddress;
import io.tailrace.console.http.ConsoleServer;
import io.tailrace.console.http.LoginToken;
import io.tailrace.console.watch.ConsoleTarget;
import io.tailrace.console.watch.PipelineWatch;

/** {@code tailrace console}. It starts whichever servers are down, and shows that they are. */
public final class WebConsole implements AutoCloseable {
    private final PipelineWatch watch;
    private final ConsoleServer server;

    public WebConsole(ConsoleTarget target, PipelineWatch watch, ConsoleAddress address, LoginToken token) {
        this.watch = watch;
        this.server = new ConsoleServer(address, token, new ConsoleApi(target, watch, new ActionRuns())::answer);
    }

    /** @throws SetupException if the address is taken */
    public static WebConsole start(ConsoleTarget target, ConsoleAddress address, LoginToken token) {
        StatusFeed feed = new StatusFeed(target.settings());
        return new WebConsole(target, new PipelineWatch(feed::read, feed::close), address, token);
    }

    public String url() {
        return server.url();
    }

    /** Returns once it is closed. */
    public void join() throws InterruptedException {
        server.join();
    }

    @Override
    public void close() {
        server.close();
        watch.close();
    }
}
