package io.tailrace.cli.console;

import io.tailrace.cli.common.ConfigOption;
import io.tailrace.cli.common.StandardOutput;
import io.tailrace.console.WebConsole;
import io.tailrace.console.http.ConsoleAddress;
import io.tailrace.console.http.LoginToken;
import io.tailrace.console.watch.ConsoleTarget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "console",
        header = "Serve the web console.",
        description =
                "Shows the pipeline, its tables and single rows in a browser. Prints a link that logs you in, and runs until"
                        + " Ctrl-C.%nSee docs/guides/console.md.",
        sortOptions = false)
public final class ConsoleCommand implements Callable<Integer> {
    @Mixin
    ConfigOption config = new ConfigOption();

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The port, or 0 for any free one (default: ${DEFAULT-VALUE}).")
    int port = 8084;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Keep the login token in this file, and never print it. The file is made if it is missing.")
    @Nullable
    Path tokenFile;

    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description = "The address (default: ${DEFAULT-VALUE}). Any but loopback needs TLS.")
    String listen = "127.0.0.1";

    @Option(
            names = "--advertise",
            paramLabel = "HOST",
            description = "A name by which browsers reach the console. Others are refused. Repeatable.")
    List<String> advertised = new ArrayList<>();

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "The certificate chain, in PEM.")
    @Nullable
    Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its key, in unencrypted PKCS#8 PEM.")
    @Nullable
    Path key;

    @Option(
            names = "--sink-file",
            paramLabel = "FILE",
            description = "Read sinks from a pipeline file or a connector's JSON to compare rows. Repeatable.")
    List<Path> sinkFiles = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        ConsoleAddress address = ConsoleAddress.of(listen, port, advertised, certificate, key);
        ConsoleTarget target = new ConsoleTarget(config.path, config.load(), sinkFiles);
        LoginToken token = tokenFile == null ? LoginToken.random() : LoginToken.keptIn(tokenFile);
        try (WebConsole console = WebConsole.start(target, address, token)) {
            StandardOutput.open()
                    .println("Console is running at "
                            + (tokenFile == null
                                    ? token.link(console.url())
                                    : console.url() + " with the login token in " + tokenFile));
            console.join();
        }
        return 0;
    }
}
