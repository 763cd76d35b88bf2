package io.tailrace.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** An HTTP call with limits on its whole answer. A request's own timeout ends with the headers. */
public record BoundedCall(Duration deadline, int maxBytes) {
    /**
     * @throws HttpTimeoutException if the last byte has not come by the deadline
     * @throws IOException also if the body is too large
     */
    public HttpResponse<String> send(HttpClient client, HttpRequest request) throws IOException, InterruptedException {
        CompletableFuture<HttpResponse<String>> call = client.sendAsync(request, info -> new Body(maxBytes));
        try {
            return call.get(deadline.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new HttpTimeoutException("no whole answer within " + deadline.toSeconds() + " s");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } finally {
            // Closes the connection of a call that is still under way.
            call.cancel(true);
        }
    }

    private static final class Body implements BodySubscriber<String> {
        private final BodySubscriber<String> text = BodySubscribers.ofString(UTF_8);
        private final int maxBytes;
        private Flow.@Nullable Subscription subscription;
        private long received;

        Body(int maxBytes) {
            this.maxBytes = maxBytes;
        }

        @Override
        public void onSubscribe(Flow.Subscription source) {
            subscription = source;
            text.onSubscribe(source);
        }

        @Override
        public void onNext(List<ByteBuffer> buffers) {
            received += buffers.stream().mapToLong(ByteBuffer::remaining).sum();
            if (received <= maxBytes) {
                text.onNext(buffers);
            } else if (subscription != null) {
                text.onError(new IOException("its answer is over " + maxBytes + " bytes"));
                subscription.cancel();
            }
        }

        @Override
        public void onError(Throwable failure) {
            text.onError(failure);
        }

        @Override
        public void onComplete() {
            text.onComplete();
        }

        @Override
        public CompletionStage<String> getBody() {
            return text.getBody();
        }
    }
}
