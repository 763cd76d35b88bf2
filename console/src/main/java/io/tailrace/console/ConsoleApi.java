package io.tailrace.console;

import io.tailrace.admin.doctor.Doctor;
import io.tailrace.admin.doctor.StatusReport;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.status.StatusFeed;
import io.tailrace.admin.status.StatusFeed.Reading;
import io.tailrace.admin.tail.LatestEvents;
import io.tailrace.console.actions.ActionPlan;
import io.tailrace.console.actions.ActionPlanner;
import io.tailrace.console.actions.ActionRequest;
import io.tailrace.console.actions.ActionRuns;
import io.tailrace.console.http.ApiCall;
import io.tailrace.console.http.RefusedRequestException;
import io.tailrace.console.watch.ConsoleTarget;
import io.tailrace.console.watch.Overview;
import io.tailrace.console.watch.PipelineWatch;
import io.tailrace.console.watch.SetAsideReport;
import io.tailrace.console.watch.SinkDetail;
import io.tailrace.console.watch.TableDetail;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.support.errors.SetupException;
import io.tailrace.verifier.RowTracer;
import io.tailrace.verifier.trace.RowTrace;
import java.time.Duration;
import org.apache.kafka.common.KafkaException;

/** The routes of docs/reference/console-api.md. */
record ConsoleApi(ConsoleTarget target, PipelineWatch watch, ActionRuns runs) {
    private static final String DEFAULT_SEARCH_SECONDS = "5";

    Record answer(ApiCall call) {
        try {
            return route(call);
        } catch (KafkaException e) {
            throw KafkaView.failure("read the topics", e);
        }
    }

    private Record route(ApiCall call) {
        String name = call.path().size() > 1 ? call.path().get(1) : "";
        if (call.is("GET", "overview")) {
            return Overview.of(watch.look(), watch.histories(), System.currentTimeMillis());
        } else if (call.is("GET", "status")) {
            return StatusReport.of(watch.current().status());
        } else if (call.is("GET", "doctor")) {
            return Doctor.examine(target.file());
        } else if (call.is("GET", "tables/*")) {
            return TableDetail.of(watch.look().reading(), name, watch.histories());
        } else if (call.is("GET", "tables/*/events")) {
            return events(name, call.one("position"));
        } else if (call.is("GET", "tables/*/row")) {
            return trace(name, call);
        } else if (call.is("GET", "sink")) {
            return SinkDetail.of(watch.look().reading().status(), call.one("name"));
        } else if (call.is("GET", "set-aside")) {
            return SetAsideReport.read(target.settings(), watch.current().status());
        } else if (call.is("GET", "plan")) {
            return plan(call);
        } else if (call.is("POST", "actions")) {
            return runs.start(request(call), plan(call));
        } else if (call.is("GET", "actions")) {
            return runs.list();
        } else if (call.is("DELETE", "actions/*")) {
            return runs.stop(name);
        }
        throw new RefusedRequestException(404, "The API has no such route. See docs/reference/console-api.md.");
    }

    private LatestEvents events(String table, String position) {
        Reading reading = watch.current();
        CaptureStop stop = TableDetail.tableOf(reading, table).stop();
        // Its definition may be from before a column was masked.
        if (stop != null) {
            throw new SetupException(table + " is not captured. " + stop.detail());
        }
        StatusFeed.Facts facts = TableDetail.factsOf(reading, table);
        return LatestEvents.read(target.settings(), facts.rowTopic(), facts.definition(), position);
    }

    private RowTrace trace(String table, ApiCall call) {
        String seconds = call.one("timeout").isEmpty() ? DEFAULT_SEARCH_SECONDS : call.one("timeout");
        if (!seconds.matches("[1-9]\\d?")) {
            throw new SetupException("The timeout is a number of seconds from 1 to 99.");
        }
        return RowTracer.trace(
                target.settings(),
                TableDetail.factsOf(watch.current(), table).definition().name(),
                call.all("key"),
                target.sinkFiles(),
                Duration.ofSeconds(Integer.parseInt(seconds)));
    }

    private ActionPlan plan(ApiCall call) {
        return new ActionPlanner(target, watch.current()).plan(request(call));
    }

    private static ActionRequest request(ApiCall call) {
        return new ActionRequest(call.one("action"), call.one("table"), call.one("sink"), call.all("key"));
    }
}
