package io.tailrace.it.faults;

import io.tailrace.it.Stack;
import io.tailrace.it.faults.Kinds.Planned;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Lets faults overlap. A mark is written as each begins, and must be in every sink before the fault that is a window later
 * may begin: so the pipeline has to make progress all along, and not only at the end.
 */
final class Schedule {
    private static final int AT_ONCE = 5;
    /** How far down the plan a fault may be taken from, while those before it wait for their processes. */
    private static final int LOOKAHEAD = 25;

    private final Processes processes;
    private final Marks marks;
    private final Timeline timeline;
    private final Set<String> claimed = ConcurrentHashMap.newKeySet();
    private final AtomicInteger running = new AtomicInteger();
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();

    Schedule(Processes processes, Marks marks, Timeline timeline) {
        this.processes = processes;
        this.marks = marks;
        this.timeline = timeline;
    }

    /** Returns what went wrong. It goes on after a fault that fails or a process that dies, so that a run shows them all. */
    List<Throwable> run(List<Planned> plan, int window) {
        List<Planned> waiting = new ArrayList<>(plan);
        List<Integer> written = new ArrayList<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            while (!waiting.isEmpty()) {
                reviveTheDead();
                if (written.size() >= window) {
                    marks.await(written.get(written.size() - window));
                }
                Planned next =
                        Patience.get("a fault to end", () -> next(waiting).orElseThrow());
                waiting.remove(next);
                claimed.addAll(next.fault().claims());
                running.incrementAndGet();
                written.add(marks.write());
                int number = written.size();
                threads.execute(() -> strike(number, next));
            }
        } catch (RuntimeException e) {
            fail("The run cannot go on", e);
        } finally {
            threads.shutdown();
        }
        Patience.until("the last faults to end", threads::isTerminated);
        reviveTheDead();
        return failures;
    }

    private Optional<Planned> next(List<Planned> waiting) {
        return waiting.stream()
                .limit(running.get() < AT_ONCE ? LOOKAHEAD : 0)
                .filter(planned -> Collections.disjoint(claimed, planned.fault().claims()))
                .findFirst();
    }

    private void strike(int number, Planned planned) {
        Fault fault = planned.fault();
        String title = "#" + number + " " + planned.kind() + " (" + fault.victim() + ")";
        try {
            timeline.note(title + " begins");
            timeline.note(title + " is over: " + fault.strike().run());
            processes.pid(fault.victim());
        } catch (Exception | AssertionError e) {
            fail(title + " failed", e);
            fault.claims().forEach(processes::revive);
        } finally {
            claimed.removeAll(fault.claims());
            running.decrementAndGet();
        }
    }

    /** Only this thread claims, so a process that was not claimed before it was seen dead has died by itself. */
    private void reviveTheDead() {
        Set<String> excused = Set.copyOf(claimed);
        for (String name : Stack.sandbox().dead()) {
            if (!excused.contains(name)) {
                fail(
                        name + " has died by itself",
                        new AssertionError("See " + Stack.sandbox().log(name)));
                processes.start(name);
            }
        }
    }

    private void fail(String what, Throwable cause) {
        timeline.note(what + ": " + cause);
        failures.add(new AssertionError(what + ": " + cause, cause));
    }
}
