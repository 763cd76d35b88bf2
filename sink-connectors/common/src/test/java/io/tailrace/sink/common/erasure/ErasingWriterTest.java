package io.tailrace.sink.common.erasure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SinkEventReader;
import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.spi.ErasingStore;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.spi.TargetUnavailableException;
import io.tailrace.sink.common.spi.TargetWriter;
import io.tailrace.sink.contract.Events;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class ErasingWriterTest {
    private final Events open = new Events("ks", "t").key("id", "int").column("card", "text");
    private final Events masked = new Events("ks", "t").key("id", "int").excluded("card");

    private final Map<String, String> records = new ConcurrentHashMap<>();

    /** The versions of the rows that have a card, by key. */
    private final Map<String, Long> cards = new ConcurrentHashMap<>();

    private final Queue<Runnable> beforeWrite = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> beforePass = new ConcurrentLinkedQueue<>();
    private final AtomicInteger passes = new AtomicInteger();
    private String incarnation = "first";

    @Test
    void anExclusionTakesOnePassAndAPlainMirrorNone() {
        write(writer(true), masked.upsert(1, 1));
        assertThat(passes).hasValue(0);

        LongStream.range(1, 5).forEach(version -> write(writer(false), masked.upsert(version, 1)));
        assertThat(passes).hasValue(1);
    }

    @Test
    void aRowThatLandsJustAfterAnotherTasksPassLosesItsValueToo() {
        beforeWrite.add(() -> write(writer(false), masked.upsert(2, 2)));

        write(writer(false), open.upsert(1, 1, "secret"));

        assertThat(cards).isEmpty();
    }

    @Test
    void aPassThatFailsIsMadeAgainByAnyTask() {
        write(writer(false), open.upsert(1, 1, "secret"));
        beforePass.add(() -> {
            throw new TargetUnavailableException("down");
        });
        assertThatThrownBy(() -> write(writer(false), masked.upsert(3, 2)))
                .isInstanceOf(TargetUnavailableException.class);

        write(writer(false), open.upsert(2, 3, "secret"));

        assertThat(cards).isEmpty();
    }

    @Test
    void aPlaceThatIsRestoredAloneIsErasedAgain() {
        write(writer(false), masked.upsert(2, 2));
        cards.put("[1]", 1L);
        incarnation = "restored";

        write(writer(false), masked.upsert(3, 2));

        assertThat(cards).isEmpty();
    }

    @Test
    void theTableWaitsForALongPass() {
        CompletableFuture<Void> end = new CompletableFuture<>();
        beforePass.add(end::join);
        TargetWriter writer = writer(false);
        assertThatThrownBy(() -> write(writer, masked.upsert(2, 2)))
                .isInstanceOf(TableBlockedException.class)
                .hasMessageContainingAll("[card]", "ks.t");

        end.complete(null);

        await().ignoreExceptionsInstanceOf(TableBlockedException.class)
                .untilAsserted(() -> write(writer, masked.upsert(2, 2)));
        assertThat(passes).hasValue(1);
    }

    private static void write(TargetWriter writer, SinkRecord record) {
        SinkEvent event = new SinkEventReader().read(record);
        writer.write(List.of(event), (rejected, reason) -> {});
    }

    private TargetWriter writer(boolean truncates) {
        SinkSettings settings = new SinkSettings(SinkSettings.shared(), Map.of("truncate.enabled", "" + truncates)) {};
        return ErasingWriter.around(fake(TargetWriter.class), settings, () -> fake(ErasingStore.class));
    }

    private <T> T fake(Class<T> role) {
        return role.cast(Proxy.newProxyInstance(
                role.getClassLoader(),
                new Class<?>[] {role},
                (proxy, method, arguments) -> answer(method.getName(), arguments)));
    }

    private Object answer(String method, Object[] arguments) {
        if (method.equals("write")) {
            Optional.ofNullable(beforeWrite.poll()).ifPresent(Runnable::run);
            SinkEvent event = (SinkEvent) ((List<?>) arguments[0]).get(0);
            cards.compute(event.identity(), (key, old) -> event.json().contains("card") ? event.version() : null);
        } else if (method.equals("erase")) {
            passes.incrementAndGet();
            Optional.ofNullable(beforePass.poll()).ifPresent(Runnable::run);
            cards.values().removeIf(((LongPredicate) arguments[2])::test);
        }
        return switch (method) {
            case "placeOf" -> "t";
            case "incarnation" -> incarnation;
            case "read" -> new HashMap<>(records);
            case "replace" -> Objects.equals(records.put((String) arguments[0], (String) arguments[2]), arguments[1]);
            default -> null;
        };
    }
}
