package io.tailrace.sink.iceberg.catalog;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/** A REST catalog, or any other that Iceberg's properties name. */
final class CatalogWarehouse implements Warehouse {
    private final Map<String, String> properties;
    private volatile @Nullable Catalog catalog;

    CatalogWarehouse(Map<String, String> properties) {
        this.properties = properties;
    }

    private synchronized Catalog catalog() {
        if (catalog == null) {
            catalog = CatalogUtil.buildIcebergCatalog("tailrace", properties, new Configuration());
        }
        return catalog;
    }

    @Override
    public @Nullable TableOperations load(TableIdentifier name) {
        try {
            return ((HasTableOperations) catalog().loadTable(name)).operations();
        } catch (NoSuchTableException | NoSuchNamespaceException e) {
            return null;
        }
    }

    @Override
    public void create(TableIdentifier name, Schema schema, Map<String, String> tableProperties) {
        String[] levels = name.namespace().levels();
        for (int depth = 1; depth <= levels.length; depth++) {
            Namespace namespace = Namespace.of(Arrays.copyOf(levels, depth));
            if (catalog() instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace)) {
                unlessTaken(() -> namespaces.createNamespace(namespace));
            }
        }
        unlessTaken(() -> catalog()
                .buildTable(name, schema)
                .withProperties(tableProperties)
                .create());
    }

    private static void unlessTaken(Runnable creation) {
        try {
            creation.run();
        } catch (AlreadyExistsException e) {
            // Another task has made it.
        }
    }

    @Override
    public void probe() {
        if (catalog() instanceof SupportsNamespaces namespaces) {
            namespaces.listNamespaces();
        }
    }

    @Override
    public void close() {
        try {
            if (catalog instanceof Closeable open) {
                open.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
