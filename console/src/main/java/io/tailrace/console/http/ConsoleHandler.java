package io.tailrace.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.support.errors.TailraceException;
import io.tailrace.support.errors.UnavailableException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Fields;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a request with a file or a JSON document. No request is logged, since a query may hold a row's key. */
final class ConsoleHandler extends Handler.Abstract {
    private static final Logger LOG = LoggerFactory.getLogger(ConsoleHandler.class);
    private static final String API = "/api/";
    private static final int JSON_VERSION = 1;
    private static final ObjectMapper JSON =
            new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    /** With Trusted Types, the browser itself refuses to turn a string into markup. */
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                            + " require-trusted-types-for 'script'; trusted-types lit-html",
            "Cache-Control", "no-store",
            "Cross-Origin-Opener-Policy", "same-origin",
            "Cross-Origin-Resource-Policy", "same-origin",
            "Referrer-Policy", "same-origin",
            "X-Content-Type-Options", "nosniff");

    private record Problem(String error) {}

    private final RequestGuard guard;
    private final Function<ApiCall, Record> api;

    ConsoleHandler(RequestGuard guard, Function<ApiCall, Record> api) {
        this.guard = guard;
        this.api = api;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        HttpFields.Mutable headers = response.getHeaders();
        HEADERS.forEach(headers::put);
        WebFiles.Content content;
        try {
            content = answer(request);
        } catch (TailraceException e) {
            int status = e instanceof RefusedRequestException refusal
                    ? refusal.status()
                    : e instanceof UnavailableException ? 503 : 400;
            if (status == 401) {
                headers.put("WWW-Authenticate", "Bearer");
            }
            response.setStatus(status);
            content = json(new Problem(String.valueOf(e.getMessage())));
        } catch (RuntimeException e) {
            LOG.error("A request has failed", e);
            response.setStatus(500);
            content = json(new Problem("The console has failed to answer. See its log."));
        }
        headers.put("Content-Type", content.type());
        response.write(true, content.bytes(), callback);
        return true;
    }

    private WebFiles.Content answer(Request request) {
        String path = request.getHttpURI().getPath();
        String method = request.getMethod();
        guard.check(method, request.getHeaders(), path.startsWith(API));
        if (path.startsWith(API)) {
            return json(api.apply(call(request, path.substring(API.length()))));
        }
        if (!method.matches("GET|HEAD")) {
            throw new RefusedRequestException(405, "Only the API takes that method.");
        }
        return WebFiles.at(path);
    }

    private static ApiCall call(Request request, String path) {
        try {
            Map<String, List<String>> parameters = new HashMap<>();
            for (Fields.Field field : Request.getParameters(request)) {
                parameters.put(field.getName(), field.getValues());
            }
            return new ApiCall(
                    request.getMethod(),
                    Stream.of(path.split("/", -1))
                            .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
                            .toList(),
                    parameters);
        } catch (Exception e) {
            throw new RefusedRequestException(400, "The request's parameters cannot be read. Encode them as a URL's.");
        }
    }

    private static WebFiles.Content json(Record value) {
        ObjectNode fields = JSON.valueToTree(value);
        String text = JSON.createObjectNode()
                .put("version", JSON_VERSION)
                .setAll(fields)
                .toString();
        return new WebFiles.Content("application/json", ByteBuffer.wrap(text.getBytes(UTF_8)));
    }
}
