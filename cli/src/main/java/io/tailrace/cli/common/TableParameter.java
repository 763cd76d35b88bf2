package io.tailrace.cli.common;

import io.tailrace.core.tables.TableName;
import io.tailrace.support.errors.SetupException;
import picocli.CommandLine.Parameters;

/** The one table that a command is about. */
public final class TableParameter {
    @Parameters(paramLabel = "KEYSPACE.TABLE", description = "Table name, without quotes.")
    String text = "";

    public TableName name() {
        return parse(text);
    }

    public static TableName parse(String text) {
        if (!text.matches("\\w+\\.\\w+")) {
            throw new SetupException("Name the table as keyspace.table, without quotes.");
        }
        String[] parts = text.split("\\.", 2);
        return new TableName(parts[0], parts[1]);
    }
}
