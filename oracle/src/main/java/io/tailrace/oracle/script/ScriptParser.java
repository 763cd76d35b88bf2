package io.tailrace.oracle.script;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds where statements start and end. What is inside them is for Cassandra to judge. */
final class ScriptParser {
    // Besides spaces: what pasting from a web page, joining files or an old editor leaves between words.
    private static final Pattern BLANK = Pattern.compile("[\\s\\p{Z}\\uFEFF\\u200B\\x1A]++");
    private static final Pattern LINE_COMMENT = Pattern.compile("(?:--|//)[^\n]*+");
    private static final Pattern WORD = Pattern.compile("\\w++|.", Pattern.DOTALL);
    private static final Pattern SLEEP = Pattern.compile("sleep (\\d{1,6}) ?s?");

    private final String name;
    private final String text;
    private final List<Step> steps = new ArrayList<>();
    private int at;
    private int line = 1;

    private final StringBuilder statement = new StringBuilder();
    private int statementLine;
    private boolean isInBatch;
    private String lastToken = "";
    private final List<String> remarks = new ArrayList<>();
    private int lastTokenLine;

    // What has come since the last token. It is part of the statement only if another token follows.
    private final StringBuilder gap = new StringBuilder();
    private final List<Step> directives = new ArrayList<>();

    ScriptParser(String name, String text) {
        this.name = name;
        this.text = text;
    }

    List<Step> parse() {
        while (at < text.length()) {
            String piece = next();
            at += piece.length();
            line += (int) piece.chars().filter(c -> c == '\n').count();
        }
        if (isInBatch) {
            throw Script.error(name, statementLine, "this batch has no APPLY BATCH.");
        }
        endStatement();
        return List.copyOf(steps);
    }

    private String next() {
        String blank = match(BLANK);
        if (!blank.isEmpty()) {
            gap.append(blank.replaceAll("[^\n\t]", " "));
            return blank;
        }
        String comment = match(LINE_COMMENT);
        if (!comment.isEmpty()) {
            addComment(comment);
            return comment;
        }
        if (text.startsWith("/*", at)) {
            String block = enclosed("/*", "*/", "comment");
            gap.append(block);
            return block;
        }
        // A doubled quote needs no care: it reads as two strings that touch.
        String token = switch (text.charAt(at)) {
            case '\'' -> enclosed("'", "'", "string");
            case '"' -> enclosed("\"", "\"", "quoted name");
            default -> text.startsWith("$$", at) ? enclosed("$$", "$$", "string") : match(WORD);
        };
        addToken(token);
        return token;
    }

    private String match(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        return matcher.lookingAt() ? matcher.group() : "";
    }

    private String enclosed(String opening, String closing, String what) {
        int end = text.indexOf(closing, at + opening.length());
        if (end < 0) {
            // One stray quote shifts all later ones, so the mistake is likelier at the statement's start than here.
            int start = statement.isEmpty() ? line : statementLine;
            throw Script.error(name, start, "a " + what + " in this statement has no closing " + closing + ".");
        }
        return text.substring(at, end + closing.length());
    }

    private void addComment(String comment) {
        gap.append(comment);
        String words = BLANK.matcher(comment.substring(2)).replaceAll(" ").strip();
        Matcher sleep = SLEEP.matcher(words.toLowerCase(Locale.ROOT));
        if (words.equalsIgnoreCase("check")) {
            directives.add(new Step.Check(line));
        } else if (sleep.matches()) {
            directives.add(new Step.Sleep(line, Duration.ofSeconds(Integer.parseInt(sleep.group(1)))));
        } else if (statement.isEmpty() && line > lastTokenLine && !words.isEmpty()) {
            remarks.add(words);
        }
    }

    private void addToken(String token) {
        lastTokenLine = line;
        if (token.equals(";") && !isInBatch) {
            endStatement();
            return;
        }
        if (statement.isEmpty()) {
            steps.addAll(directives);
            statementLine = line;
            isInBatch = token.equalsIgnoreCase("BEGIN");
        } else {
            statement.append(gap);
            isInBatch &= !(lastToken.equalsIgnoreCase("APPLY") && token.equalsIgnoreCase("BATCH"));
        }
        statement.append(token);
        lastToken = token;
        directives.clear();
        gap.setLength(0);
    }

    private void endStatement() {
        if (!statement.isEmpty()) {
            steps.add(new Step.Statement(statementLine, statement.toString(), List.copyOf(remarks)));
        }
        steps.addAll(directives);
        directives.clear();
        remarks.clear();
        statement.setLength(0);
    }
}
