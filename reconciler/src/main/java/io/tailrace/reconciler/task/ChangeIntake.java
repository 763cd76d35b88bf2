package io.tailrace.reconciler.task;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.events.ChangeEvent;
import io.tailrace.events.ChangeReader;
import io.tailrace.events.StandIn;
import io.tailrace.reconciler.merge.Merger;
import io.tailrace.reconciler.merge.Refusal;
import io.tailrace.reconciler.merge.TaskState;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.process.RecentChanges;
import io.tailrace.reconciler.resync.Resyncs;
import io.tailrace.reconciler.state.SchemaDenials;
import io.tailrace.reconciler.store.EmitState;
import io.tailrace.registry.RegistryDeniedException;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.registry.WireFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads one task's change records into the merge, and asks for a resync once what it had to skip is available. */
final class ChangeIntake {
    private final Environment environment;
    private final TaskState task;
    private final Merger merger;
    private final Resyncs resyncs;
    private final ChangeReader reader;
    private final RecentChanges.Fingerprinter fingerprinter;
    private boolean hasCheckedLimit;

    ChangeIntake(Environment environment, TaskState task, Merger merger, Resyncs resyncs) {
        this.environment = environment;
        this.task = task;
        this.merger = merger;
        this.resyncs = resyncs;
        this.reader = new ChangeReader(environment.registry());
        this.fingerprinter = environment.recent().newFingerprinter();
    }

    /** @throws Refusal if the record is no change event */
    void take(ConsumerRecord<byte[], byte[]> record) {
        byte[] value = Refusal.unlessReadable(() -> requireNonNull(record.value(), "it has no value"));
        ChangeReader.Content content = content(record.topic(), value);
        if (content == null) {
            return;
        }
        environment.monitor().changes.add(content.table(), 1);
        byte[] marks = StandIn.marksIn(record.headers());
        RecentChanges.Fingerprint change =
                fingerprinter.of(content, task.tables().edition());
        // Two stand-ins may differ in their marks alone.
        if (marks != null || !environment.recent().contains(change)) {
            ChangeEvent event = Refusal.unlessReadable(() -> StandIn.restore(reader.read(value), marks));
            resyncs.ensureKnown(event.table(), event.generation());
            merger.apply(event);
            environment.recent().add(change);
        }
    }

    /** Null while the registry denies the record's schema. */
    private ChangeReader.@Nullable Content content(String topic, byte[] value) {
        SchemaDenials denials = task.denials();
        if (!denials.isEmpty()
                && denials.isKnown(tableOf(topic), Refusal.unlessReadable(() -> WireFormat.schemaId(value)))) {
            return null;
        }
        try {
            ChangeReader.Content content = Refusal.unlessReadable(() -> reader.content(value));
            denials.read(content.table());
            return content;
        } catch (RegistryDeniedException e) {
            denials.denied(tableOf(topic), WireFormat.schemaId(value));
            environment.monitor().warn("Skipping changes in " + topic + ", until a resync can follow", e.getMessage());
            return null;
        }
    }

    /** A topic's name may hold only a part of its table's. */
    private TableName tableOf(String topic) {
        TableName spelt = environment.names().tableOf(topic);
        Set<TableName> known = task.tables().names();
        Stream<TableName> others = known.contains(spelt) ? Stream.empty() : known.stream();
        return others.filter(name -> environment.names().changes(name).equals(topic))
                .findFirst()
                .orElse(spelt);
    }

    void work() {
        task.denials()
                .takeLifted(this::isAvailable)
                .forEach(name -> resyncs.ask(name, "the registry denied its schema for a while"));
        if (!hasCheckedLimit) {
            hasCheckedLimit = true;
            for (TableName name : List.copyOf(task.tables().names())) {
                if (task.limit().takeRaised(name)
                        && task.unsent().count(task.tables().shown(name), EmitState.Status.WITHHELD) > 0) {
                    resyncs.ask(name, "max.event.bytes was raised, and rows that were too large may fit");
                }
            }
        }
    }

    private boolean isAvailable(int schemaId) {
        try {
            var unused = environment.registry().schema(schemaId);
            return true;
        } catch (RegistryDeniedException stillDenied) {
            return false;
        } catch (SchemaRejectedException gone) {
            return true;
        }
    }
}
