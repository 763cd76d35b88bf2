package io.tailrace.smt.where;

import io.tailrace.smt.where.Condition.Literal;
import io.tailrace.smt.where.Condition.Name;
import io.tailrace.smt.where.Condition.Term;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.schema.Column;
import org.apache.kafka.common.config.ConfigException;

/** Parses a condition with JSqlParser, and refuses all of SQL that a {@link Condition} does not have. */
public final class WhereParser {
    private static final int MAX_LENGTH = 8192;
    private static final int MAX_DEPTH = 10;
    private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"");
    private static final Pattern QUOTED_OR_SPACE = Pattern.compile(QUOTED.pattern() + "|(\\h)");
    private static final String SYNTAX =
            " It takes =, <>, <, <=, >, >=, BETWEEN, IN, IS NULL, AND, OR and NOT, with text in single quotes.";

    private WhereParser() {}

    /** @throws ConfigException with the cause */
    public static Condition parse(String text) {
        checkLimits(text);
        CCJSqlParser parser = CCJSqlParserUtil.newParser(withPlainSpaces(text)).withAllowComplexParsing(false);
        try {
            Expression whole = parser.Expression();
            if (parser.getToken(1).kind != CCJSqlParserConstants.EOF) {
                throw unexpected(parser.getToken(1));
            }
            return condition(whole);
        } catch (ParseException e) {
            throw unexpected(parser.getToken(1));
        } catch (TokenMgrException e) {
            throw new ConfigException(
                    "where has a quote that is not closed, or a character that SQL does not have." + SYNTAX);
        }
    }

    /** Text that is pasted from a web page has no-break spaces. */
    private static String withPlainSpaces(String text) {
        return QUOTED_OR_SPACE.matcher(text).replaceAll(found -> found.group(1) == null ? "$0" : " ");
    }

    /** The parser's time grows quickly with the depth. */
    private static void checkLimits(String text) {
        if (text.isBlank() || text.length() > MAX_LENGTH) {
            throw new ConfigException(
                    "where must have from 1 to " + MAX_LENGTH + " characters. To select every row, remove it.");
        }
        int depth = 0;
        for (char character : QUOTED.matcher(text).replaceAll("").toCharArray()) {
            depth += character == '(' ? 1 : character == ')' ? -1 : 0;
            if (depth > MAX_DEPTH) {
                throw new ConfigException(
                        "where has parentheses more than " + MAX_DEPTH + " deep, which is the limit.");
            }
            if ("\u2018\u2019\u201C\u201D".indexOf(character) >= 0) {
                throw new ConfigException("where has curly quotes. Write text in straight single quotes.");
            }
            if (character == '[' || character == '{') {
                throw new ConfigException(
                        "where has a " + character + "." + SYNTAX + " Write a list as IN ('a', 'b').");
            }
        }
    }

    private static ConfigException unexpected(Token token) {
        return new ConfigException(
                token.kind == CCJSqlParserConstants.EOF
                        ? "where ends too early." + SYNTAX
                        : "where cannot be read from " + token.image + " on." + SYNTAX
                                + " A column that is named like a word of SQL needs double quotes.");
    }

    private static Condition condition(Expression given) {
        if (given instanceof ParenthesedExpressionList<?> inner && inner.size() == 1) {
            return condition(inner.get(0));
        }
        if (given instanceof AndExpression and) {
            return new Condition.Junction(
                    false, List.of(condition(and.getLeftExpression()), condition(and.getRightExpression())));
        }
        if (given instanceof OrExpression or) {
            return new Condition.Junction(
                    true, List.of(condition(or.getLeftExpression()), condition(or.getRightExpression())));
        }
        if (given instanceof NotExpression not) {
            return new Condition.Not(condition(not.getExpression()));
        }
        if (given instanceof IsNullExpression test && term(test.getLeftExpression()) instanceof Name name) {
            return negated(test.isNot() || test.isUseNotNull(), new Condition.IsNull(name));
        }
        if (given instanceof InExpression in
                && in.getRightExpression() instanceof ParenthesedExpressionList<?> list
                && !list.isEmpty()) {
            return negated(
                    in.isNot(),
                    new Condition.Junction(
                            true,
                            list.stream()
                                    .map(item -> compare(in.getLeftExpression(), "=", item))
                                    .toList()));
        }
        if (given instanceof Between between && !between.isUsingSymmetric()) {
            return negated(
                    between.isNot(),
                    new Condition.Junction(
                            false,
                            List.of(
                                    compare(between.getLeftExpression(), ">=", between.getBetweenExpressionStart()),
                                    compare(between.getLeftExpression(), "<=", between.getBetweenExpressionEnd()))));
        }
        if (given instanceof ComparisonOperator comparison) {
            return compare(
                    comparison.getLeftExpression(), comparison.getStringExpression(), comparison.getRightExpression());
        }
        if (given instanceof Column) {
            return compare(given, "=", new BooleanValue(true));
        }
        throw unsupported(given);
    }

    private static Condition negated(boolean isNegated, Condition condition) {
        return isNegated ? new Condition.Not(condition) : condition;
    }

    private static Condition compare(Expression left, String operator, Expression right) {
        String plain = operator.replaceAll("\\s", "").replace("!=", "<>");
        if (!plain.matches("=|<>|[<>]=?")) {
            throw unsupported(operator);
        }
        boolean less = plain.contains("<");
        boolean equal = plain.contains("=");
        boolean greater = plain.contains(">");
        if (term(left) instanceof Name name) {
            return new Condition.Compare(name, term(right), less, equal, greater);
        }
        if (term(right) instanceof Name name) {
            return new Condition.Compare(name, term(left), greater, equal, less);
        }
        throw new ConfigException("where compares " + left + " with " + right
                + ", and neither is a column. Write a column without single quotes.");
    }

    private static Term term(Expression given) {
        if (given instanceof Column column && column.getTable() == null) {
            String name = column.getColumnName();
            boolean isQuoted = name.startsWith("\"");
            return new Name(isQuoted ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name, isQuoted);
        }
        if (given instanceof StringValue text && text.getPrefix() == null) {
            return new Literal(text.getValue().replace("''", "'"));
        }
        if (given instanceof BooleanValue truth) {
            return new Literal(truth.getValue());
        }
        Expression unsigned =
                given instanceof SignedExpression signed && signed.getSign() != '~' ? signed.getExpression() : given;
        if (unsigned instanceof LongValue || unsigned instanceof DoubleValue) {
            try {
                return new Literal(new BigDecimal(given.toString()));
            } catch (NumberFormatException e) {
                throw unsupported(given);
            }
        }
        // As in DATE '2026-01-31'. The column's type says how the text is read.
        if (given instanceof DateTimeLiteralExpression moment) {
            return new Literal(moment.getValue().replace("'", ""));
        }
        if (given instanceof NullValue) {
            throw new ConfigException("where compares with NULL, which is never true. Write IS NULL or IS NOT NULL.");
        }
        throw unsupported(given);
    }

    private static ConfigException unsupported(Object part) {
        return new ConfigException("where does not support " + part + "." + SYNTAX);
    }
}
