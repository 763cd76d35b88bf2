package io.tailrace.cli;

import io.tailrace.cli.agent.AgentCommand;
import io.tailrace.cli.apply.ApplyCommand;
import io.tailrace.cli.console.ConsoleCommand;
import io.tailrace.cli.demo.DemoCommand;
import io.tailrace.cli.doctor.DoctorCommand;
import io.tailrace.cli.forget.ForgetCommand;
import io.tailrace.cli.parked.ParkedCommand;
import io.tailrace.cli.reconciler.ReconcilerCommand;
import io.tailrace.cli.repartition.RepartitionCommand;
import io.tailrace.cli.retire.RetireCommand;
import io.tailrace.cli.sandbox.SandboxCommand;
import io.tailrace.cli.server.ServerCommand;
import io.tailrace.cli.snapshot.SnapshotCommand;
import io.tailrace.cli.status.StatusCommand;
import io.tailrace.cli.tail.TailCommand;
import io.tailrace.cli.trace.TraceCommand;
import io.tailrace.cli.verify.VerifyCommand;
import io.tailrace.cli.wait.WaitCommand;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.support.errors.TailraceException;
import java.io.PrintWriter;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code tailrace} command. */
@Command(
        name = "tailrace",
        description = "Change data capture for Apache Cassandra on Kafka Connect.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Tailrace.Version.class,
        subcommands = {
            DemoCommand.class,
            SandboxCommand.class,
            ServerCommand.class,
            ApplyCommand.class,
            AgentCommand.class,
            ReconcilerCommand.class,
            ConsoleCommand.class,
            StatusCommand.class,
            WaitCommand.class,
            DoctorCommand.class,
            TailCommand.class,
            VerifyCommand.class,
            TraceCommand.class,
            SnapshotCommand.class,
            ParkedCommand.class,
            ForgetCommand.class,
            RetireCommand.class,
            RepartitionCommand.class
        })
public final class Tailrace {
    /** Something that the user must fix. Status 1 is for a difference or a crash. */
    static final int BAD_INPUT = 2;

    private Tailrace() {}

    public static void main(String[] arguments) {
        System.exit(execute(new Tailrace(), arguments));
    }

    /** {@link AgentMain} runs this too, with only the agent's jars on its class path. */
    static int execute(Object commands, String... arguments) {
        return new CommandLine(commands)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(Tailrace::reportUsage)
                .setExecutionExceptionHandler((failure, command, parsed) -> reportFailure(failure, command))
                .execute(arguments);
    }

    private static int reportUsage(ParameterException problem, String[] arguments) {
        CommandLine command = problem.getCommandLine();
        PrintWriter err = command.getErr();
        if (arguments.length == 0) {
            command.usage(err);
            return BAD_INPUT;
        }
        err.println("tailrace: " + problem.getMessage());
        UnmatchedArgumentException.printSuggestions(problem, err);
        err.println("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
        return BAD_INPUT;
    }

    private static int reportFailure(Exception failure, CommandLine command) throws Exception {
        if (isExiting()) {
            // Ctrl-C has stopped the servers that the command was using, so the failure is expected.
            return 1;
        }
        Exception known = failure instanceof TailraceException
                ? failure
                : KafkaErrors.of(failure).orElseThrow(() -> failure);
        command.getErr()
                .println("tailrace: " + String.valueOf(known.getMessage()).replaceAll("\n(?=\\S)", "\ntailrace: "));
        return BAD_INPUT;
    }

    private static boolean isExiting() {
        try {
            Runtime.getRuntime().removeShutdownHook(new Thread(() -> {}));
            return false;
        } catch (IllegalStateException e) {
            return true;
        }
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Tailrace.class.getPackage().getImplementationVersion();
            return new String[] {"tailrace " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
