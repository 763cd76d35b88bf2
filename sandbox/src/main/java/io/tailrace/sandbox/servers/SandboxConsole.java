package io.tailrace.sandbox.servers;

import io.tailrace.sandbox.layout.Part;
import io.tailrace.sandbox.layout.SandboxLayout;
import io.tailrace.sandbox.layout.SandboxLayout.Port;
import io.tailrace.sandbox.process.Installation;
import java.io.IOException;

/** The web console, with the settings that the commands use. */
public final class SandboxConsole extends Server {
    public SandboxConsole(SandboxLayout layout) {
        super(Part.CONSOLE, layout, Port.CONSOLE);
    }

    @Override
    public ProcessBuilder prepare() throws IOException {
        return TailraceService.launcher(
                Installation.home(),
                folder,
                "console",
                "--token-file",
                layout.consoleToken().toString(),
                "--config",
                layout.dir().resolve(SandboxLayout.SETTINGS_FILE).toString(),
                "--port",
                Integer.toString(layout.port(Port.CONSOLE)));
    }

    @Override
    public boolean isReady() throws IOException {
        return process.hasLogged("Console is running");
    }

    /** Without the token, since this line may go to a log. */
    @Override
    public String description() {
        return "http://" + layout.address(Port.CONSOLE);
    }
}
