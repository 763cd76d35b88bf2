package io.tailrace.sink.common.rows;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Tells, as far as names can, whether a sink is subscribed to something other than row topics. */
public final class SubscriptionChecks {
    private static final String ROWS = "-rows";
    private static final Pattern TABLE_TOPIC = Pattern.compile("(.+)(\\.\\w+\\.[\\w-]+)");
    private static final Pattern LEADING_LITERAL = Pattern.compile("\\^?([\\w-]+)(.*)");

    private SubscriptionChecks() {}

    static String changeTopicAdvice(String topic) {
        Matcher name = TABLE_TOPIC.matcher(topic);
        String rowTopic = name.matches() ? name.group(1) + ROWS + name.group(2) : "<prefix>-rows.<keyspace>.<table>";
        return topic + " holds change events, which are partial and unordered. Read the row topic " + rowTopic
                + " instead.";
    }

    public static Optional<String> checkTopic(String topic) {
        if (topic.contains(ROWS + ".")) {
            return Optional.empty();
        }
        if (TABLE_TOPIC.matcher(topic).matches()) {
            return Optional.of(changeTopicAdvice(topic));
        }
        return topic.endsWith("-control") || topic.endsWith("-parked")
                ? Optional.of(topic + " holds no rows. Read topics named <prefix>-rows.<keyspace>.<table>.")
                : Optional.empty();
    }

    public static Optional<String> checkPattern(String regex) {
        Matcher literal = LEADING_LITERAL.matcher(regex);
        if (!literal.matches() || literal.group(1).contains(ROWS)) {
            return Optional.empty();
        }
        String prefix = literal.group(1);
        String rest = literal.group(2);
        boolean dotFollows = (rest.startsWith("\\.") || rest.startsWith("[.]")) && !rest.contains(ROWS);
        if (!dotFollows && !matches(regex, prefix + ".keyspace.table")) {
            return Optional.empty();
        }
        return Optional.of("It matches change topics, whose events are partial and unordered. Match row topics only: "
                + prefix + ROWS + (dotFollows ? rest : "\\..*"));
    }

    private static boolean matches(String regex, String topic) {
        try {
            return Pattern.matches(regex, topic);
        } catch (PatternSyntaxException e) {
            return false; // Connect reports that itself.
        }
    }
}
