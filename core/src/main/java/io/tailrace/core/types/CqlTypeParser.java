package io.tailrace.core.types;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a type as {@code system_schema} and {@link CqlType#toCql} spell it. */
public final class CqlTypeParser {
    /** How deep types may nest, counted through user types and not counting {@code frozen}. */
    public static final int MAX_DEPTH = 32;

    private static final Pattern TOKEN =
            Pattern.compile("\\s*+(\\w++|\"(?:[^\"]++|\"\")*+\"|'(?:[^']++|'')*+'|[<>,])\\s*+");
    private static final Map<String, NativeType> NATIVE_TYPES =
            Stream.of(NativeType.values()).collect(Collectors.toMap(NativeType::toCql, type -> type));

    /** A user type as it is declared: the field types are still text. */
    public record Declaration(List<String> fieldNames, List<String> fieldTypes) {}

    private final String text;
    private final Map<String, Declaration> userTypes;
    private final Matcher tokens;

    private CqlTypeParser(String text, Map<String, Declaration> userTypes) {
        this.text = text;
        this.userTypes = userTypes;
        this.tokens = TOKEN.matcher(text);
    }

    /**
     * @param userTypes the keyspace's user types, by their unquoted names
     * @throws IllegalArgumentException if the text is no type, names an unknown one, or nests too deep
     */
    public static CqlType parse(String text, Map<String, Declaration> userTypes) {
        return new CqlTypeParser(text, userTypes).whole(false, 0);
    }

    private CqlType whole(boolean frozen, int depth) {
        CqlType type = type(frozen, depth);
        if (tokens.regionStart() < text.length()) {
            throw malformed("it goes on after its end");
        }
        return type;
    }

    private CqlType type(boolean frozen, int depth) {
        if (depth > MAX_DEPTH) {
            throw malformed("it nests more than " + MAX_DEPTH + " deep");
        }
        String word = next();
        if (word.startsWith("'")) {
            return new CqlType.Custom(unquote(word));
        }
        if (word.startsWith("\"")) {
            return userType(unquote(word), frozen, depth);
        }
        if (!skip('<')) {
            NativeType type = NATIVE_TYPES.get(word.equals("varchar") ? "text" : word);
            return type != null ? type : userType(word, frozen, depth);
        }
        CqlType type = parameterised(word, frozen, depth + 1);
        expect('>');
        return type;
    }

    private CqlType parameterised(String word, boolean frozen, int depth) {
        CqlType first = type(true, word.equals("frozen") ? depth - 1 : depth);
        return switch (word) {
            case "frozen" -> first;
            case "list" -> new CqlType.ListOf(first, frozen);
            case "set" -> new CqlType.SetOf(first, frozen);
            case "map" -> {
                expect(',');
                yield new CqlType.MapOf(first, type(true, depth), frozen);
            }
            case "vector" -> {
                expect(',');
                yield new CqlType.VectorOf(first, Integer.parseInt(next()));
            }
            case "tuple" -> {
                List<CqlType> parts = new ArrayList<>(List.of(first));
                while (skip(',')) {
                    parts.add(type(true, depth));
                }
                yield new CqlType.Tuple(List.copyOf(parts));
            }
            default -> throw malformed(word + " takes no parameters");
        };
    }

    private CqlType userType(String name, boolean frozen, int depth) {
        Declaration declared = userTypes.get(name);
        if (declared == null) {
            throw malformed("there is no type " + name);
        }
        List<CqlType> parts = declared.fieldTypes().stream()
                .map(field -> new CqlTypeParser(field, userTypes).whole(true, depth + 1))
                .toList();
        return new CqlType.UserType(name, List.copyOf(declared.fieldNames()), parts, frozen);
    }

    private String next() {
        if (!tokens.lookingAt()) {
            throw malformed("a name is missing");
        }
        String token = tokens.group(1);
        tokens.region(tokens.end(), text.length());
        return token;
    }

    private boolean skip(char symbol) {
        boolean found = tokens.regionStart() < text.length() && text.charAt(tokens.regionStart()) == symbol;
        if (found) {
            next();
        }
        return found;
    }

    private void expect(char symbol) {
        if (!skip(symbol)) {
            throw malformed("'" + symbol + "' is missing");
        }
    }

    private static String unquote(String quoted) {
        String quote = quoted.substring(0, 1);
        return quoted.substring(1, quoted.length() - 1).replace(quote + quote, quote);
    }

    private IllegalArgumentException malformed(String why) {
        return new IllegalArgumentException("cannot read the CQL type " + text + ": " + why);
    }
}
