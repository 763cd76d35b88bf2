package io.tailrace.console.actions;

import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.UnavailableException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The actions that run, and the last few that have ended (Bounded). */
public final class ActionRuns {
    private static final int KEPT = 20;
    private static final int AT_ONCE = 8;

    /** @param actions the newest first */
    public record Listing(List<ActionRun.View> actions) {}

    private final Deque<ActionRun> runs = new ArrayDeque<>();
    private long lastId;

    /** A request that is already running is not started again. */
    public synchronized ActionRun.View start(ActionRequest request, ActionPlan plan) {
        List<ActionRun> running = runs.stream().filter(ActionRun::isRunning).toList();
        for (ActionRun run : running) {
            if (run.request.equals(request)) {
                return run.view();
            }
            if (run.request.controlsSink()
                    && request.controlsSink()
                    && run.request.sink().equals(request.sink())) {
                throw new UnavailableException(
                        "Another action is stopping or starting " + request.sink() + ". Try again in a moment.");
            }
        }
        // For each kind, since a resync waits for as long as an agent is down.
        if (running.stream()
                        .filter(run -> run.request.action().equals(request.action()))
                        .count()
                >= AT_ONCE) {
            throw new UnavailableException(AT_ONCE + " such actions are running. Wait for one to end.");
        }
        runs.removeAll(runs.stream().filter(run -> !run.isRunning()).skip(KEPT).toList());
        ActionRun run = new ActionRun(++lastId, request, plan);
        runs.addFirst(run);
        Thread thread = new Thread(run::run, "console-action-" + run.id);
        thread.setDaemon(true);
        thread.start();
        return run.view();
    }

    public synchronized Listing list() {
        return new Listing(runs.stream().map(ActionRun::view).toList());
    }

    public synchronized ActionRun.View stop(String id) {
        ActionRun run = runs.stream()
                .filter(each -> Long.toString(each.id).equals(id))
                .findAny()
                .orElseThrow(() -> new SetupException("The console knows no such action."));
        run.stop();
        return run.view();
    }
}
