package io.tailrace.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tailrace.agent.Decoders.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Feeds {@link Decoders}: a few seeded inputs always, and with {@code -Dfuzz.seconds=N} what Jazzer comes up with. */
class FuzzTest {
    private static final int ROUNDS = 2000;

    @TempDir
    Path dir;

    @ParameterizedTest
    @EnumSource
    void soundInputsAreTakenAndGarbledOnesDoNoHarm(Target target) throws IOException {
        try (Decoders decoders = new Decoders(dir)) {
            List<byte[]> seeds = decoders.seeds(target);
            for (byte[] seed : seeds) {
                assertThat(decoders.check(target, seed)).isTrue();
            }
            Random random = new Random(1);
            int refused = 0;
            for (int round = 0; round < ROUNDS; round++) {
                byte[] input = garble(seeds.get(random.nextInt(seeds.size())), random);
                try {
                    refused += decoders.check(target, input) ? 0 : 1;
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError(
                            "With the input " + Base64.getEncoder().encodeToString(input), e);
                }
            }
            assertThat(refused).isBetween(1, ROUNDS - 1);
        }
    }

    /** Cuts it short, or overwrites a byte, or a few with what reads as a huge length. */
    private static byte[] garble(byte[] seed, Random random) {
        byte[] input = Arrays.copyOf(seed, random.nextInt(4) > 0 ? seed.length : 1 + random.nextInt(seed.length));
        int at = random.nextInt(input.length);
        byte[] patch = random.nextInt(4) > 0 ? new byte[] {(byte) random.nextInt()} : new byte[] {-2, -1, -1, -1, 3};
        System.arraycopy(patch, 0, input, at, Math.min(patch.length, input.length - at));
        return input;
    }

    @ParameterizedTest
    @EnumSource
    @EnabledIfSystemProperty(named = "fuzz.seconds", matches = "\\d+")
    void jazzerFindsNothing(Target target) throws Exception {
        assumeTrue(target == Target.valueOf(System.getProperty("fuzz.target", target.name())));
        Path work = Path.of("target/fuzz", target.name()).toAbsolutePath();
        Path corpus = Files.createDirectories(work.resolve("corpus"));
        try (Decoders decoders = new Decoders(Files.createDirectory(dir.resolve("seeds")))) {
            for (byte[] seed : decoders.seeds(target)) {
                Files.write(corpus.resolve("seed" + Arrays.hashCode(seed)), seed);
            }
        }
        Path log = work.resolve("jazzer.log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-Xmx256m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + Decoders.class.getName(),
                        "--target_args=" + target + " " + Files.createDirectory(dir.resolve("run")),
                        "--instrumentation_includes=io.tailrace.**",
                        "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.ServerSideRequestForgery",
                        "-max_total_time=" + System.getProperty("fuzz.seconds"),
                        "-timeout=20",
                        "-max_len=16384",
                        corpus.toString())
                .directory(work.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();

        assertThat(jazzer.waitFor()).as("Jazzer's status; see %s", log).isZero();
    }
}
