package io.tailrace.it;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.oracle.Comparison;
import io.tailrace.oracle.CqlSource;
import io.tailrace.oracle.TablePair;
import io.tailrace.oracle.script.Script;
import io.tailrace.oracle.script.Step;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Plays a script with a replica on every node, whatever factor it asks for. At each {@code -- check} and at the end, every
 * sink must come to equal the keyspaces that the script created.
 *
 * <p>A line such as {@code -- set aside: Postgres shop.orders 2} says that this sink must in the end lack two rows of that
 * table, and say so.
 */
final class Play {
    private static final Pattern NEW_KEYSPACE =
            Pattern.compile("CREATE\\s+KEYSPACE\\s+(?:IF\\s+NOT\\s+EXISTS\\s+)?(\"?)(\\w+)", Pattern.CASE_INSENSITIVE);
    private static final Pattern SET_ASIDE = Pattern.compile("(?m)^-- set aside: (\\w+ \\S+) (\\d+)");

    private final String name;
    private final Script script;
    private final Map<String, Long> setAside;
    private final Set<String> keyspaces = new HashSet<>();

    Play(String name, String cql) {
        int replicas = Math.min(Stack.NODES, Stack.endpoints().cassandra().size());
        this.name = name;
        this.script = Script.parse(name, cql.replaceAll("('replication_factor'\\s*:\\s*)'?\\d+'?", "$1" + replicas));
        this.setAside = SET_ASIDE
                .matcher(cql)
                .results()
                .collect(toMap(line -> line.group(1), line -> Long.valueOf(line.group(2))));
    }

    void run() {
        run(tables -> {});
    }

    /** @param more gets the tables at each check that has passed */
    void run(Consumer<List<TablePair>> more) {
        try (CqlSource own = new CqlSource(Stack.endpoints())) {
            for (Step step : script.steps()) {
                if (step instanceof Step.Statement statement) {
                    Matcher created = NEW_KEYSPACE.matcher(statement.cql());
                    if (created.lookingAt()) {
                        String keyspace = created.group(1).isEmpty()
                                ? created.group(2).toLowerCase(Locale.ROOT)
                                : created.group(2);
                        if (keyspaces.add(keyspace)) {
                            Stack.forgetEarlierRun('"' + keyspace + '"');
                        }
                    }
                    own.execute(script, statement);
                } else if (step instanceof Step.Sleep sleep) {
                    sleep.pass();
                } else {
                    more.accept(check(name + ", line " + step.line()));
                }
            }
        }
        List<TablePair> last = check(name + ", at its end");
        assertThat(last.stream().filter(pair -> pair.setAside() > 0).collect(toMap(Play::label, TablePair::setAside)))
                .as("the rows that are set aside in %s", name)
                .isEqualTo(setAside);
        more.accept(last);
    }

    private List<TablePair> check(String where) {
        List<TablePair> tables = Stack.settle(where, keyspaces);
        List<String> reasons = tables.stream()
                .filter(pair -> pair.setAside() > 0)
                .map(pair -> label(pair) + " " + pair.setAside() + ": " + pair.setAsideReason())
                .toList();
        assertThat(Comparison.differences(tables.stream()
                        .filter(pair -> !pair.isAccountedFor() || !setAside.containsKey(label(pair)))
                        .toList()))
                .as("how the sinks differ in %s, having set aside %s", where, reasons)
                .isEmpty();
        return tables;
    }

    private static String label(TablePair pair) {
        return pair.target() + " " + pair.source().name();
    }
}
