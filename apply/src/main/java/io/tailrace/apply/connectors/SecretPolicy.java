package io.tailrace.apply.connectors;

import io.tailrace.apply.file.Typed;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.SecretReferences;
import java.util.function.BiFunction;

/** What becomes of the secrets in a connector's settings. Connect stores settings in a topic, and shows them to all who ask. */
public interface SecretPolicy {
    /** The setting's value for the connector. */
    String valueOf(String name, Typed typed, boolean isSecret);

    /** Whether references are filled in on this machine. */
    boolean fillsHere();

    /** For the worker's own config providers to fill in. */
    record ByWorker() implements SecretPolicy {
        @Override
        public String valueOf(String name, Typed typed, boolean isSecret) {
            if (isSecret) {
                throw typed.place()
                        .problem("this has a secret in clear, which Connect would store in a topic, as " + name + "."
                                + " Write ${env:NAME} or ${file:PATH} in its place, for the worker to fill in.");
            }
            return references(typed, SecretReferences::forConnect);
        }

        @Override
        public boolean fillsHere() {
            return false;
        }
    }

    /** Filled in here, and handed to the worker through a folder. A reference to another provider is left to the worker. */
    record Stored(SecretFolder folder) implements SecretPolicy {
        @Override
        public String valueOf(String name, Typed typed, boolean isSecret) {
            String filled = references(typed, SecretReferences::fill);
            return isSecret || !filled.equals(typed.text()) ? folder.store(filled.strip()) : filled;
        }

        @Override
        public boolean fillsHere() {
            return true;
        }
    }

    /** For a command that connects to the targets itself. */
    record InClear() implements SecretPolicy {
        @Override
        public String valueOf(String name, Typed typed, boolean isSecret) {
            return references(typed, SecretReferences::fill).strip();
        }

        @Override
        public boolean fillsHere() {
            return true;
        }
    }

    private static String references(Typed typed, BiFunction<SecretReferences, String, String> treatment) {
        try {
            return treatment.apply(new SecretReferences(typed.place().file()), typed.text());
        } catch (SetupException e) {
            throw typed.place().problem(String.valueOf(e.getMessage()));
        }
    }
}
