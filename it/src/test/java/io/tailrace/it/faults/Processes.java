package io.tailrace.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.Stack;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.process.SandboxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/** Takes the sandbox's processes away and brings them back, and knows which are away. */
final class Processes {
    private final Sandbox sandbox = Stack.sandbox();
    private final Set<String> away = ConcurrentHashMap.newKeySet();
    private final Map<String, Integer> absences = new ConcurrentHashMap<>();

    boolean isAway(String name) {
        return away.contains(name);
    }

    /** Fails if it has died by itself. */
    long pid(String name) {
        Long pid = sandbox.pids().get(name);
        assertThat(pid).as("%s runs: see %s", name, sandbox.log(name)).isNotNull();
        return pid;
    }

    /** Returns the id that is no more. */
    long kill(String name) {
        long pid = leave(name);
        sandbox.kill(name);
        assertThat(sandbox.pids()).doesNotContainKey(name);
        return pid;
    }

    void stop(String name) {
        leave(name);
        sandbox.stop(name);
    }

    void pause(String name) {
        Path status = Path.of("/proc/" + leave(name) + "/status");
        sandbox.pause(name);
        Patience.watch(name + " to freeze", () -> Files.readString(status).contains("T (stopped)"));
    }

    void resume(String name) {
        sandbox.resume(name);
        away.remove(name);
    }

    /** A service ends if a server is away at its start. Only then is it started again, as its supervisor would. */
    void start(String name) {
        List<String> needs = needs(name);
        while (true) {
            int before = absences(needs);
            Patience.until(needs + " to be back", () -> needs.stream().noneMatch(away::contains));
            try {
                sandbox.restart(name);
                away.remove(name);
                return;
            } catch (SandboxException e) {
                if (absences(needs) == before) {
                    throw e;
                }
            }
        }
    }

    /** For a target that is no process. */
    void whileAway(String name, Callable<?> change) throws Exception {
        away.add(name);
        absences.merge(name, 1, Integer::sum);
        try {
            change.call();
        } finally {
            away.remove(name);
        }
    }

    /** Undoes what a fault that failed has left. */
    void revive(String name) {
        if (sandbox.dead().contains(name)) {
            start(name);
        } else if (away.contains(name) && sandbox.pids().containsKey(name)) {
            resume(name);
        }
    }

    private long leave(String name) {
        long pid = pid(name);
        away.add(name);
        absences.merge(name, 1, Integer::sum);
        return pid;
    }

    int absences(List<String> names) {
        return names.stream().mapToInt(name -> absences.getOrDefault(name, 0)).sum();
    }

    private static List<String> needs(String name) {
        return switch (name.replaceFirst("-\\d", "")) {
            case "agent" -> List.of("kafka", "registry", name.replace("agent", "cassandra"));
            case "reconciler" -> List.of("kafka", "registry");
            case "connect" -> List.of("kafka");
            default -> List.of();
        };
    }
}
