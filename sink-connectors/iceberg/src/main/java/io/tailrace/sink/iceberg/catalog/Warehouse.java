package io.tailrace.sink.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.storage.FolderStore;
import io.tailrace.sink.iceberg.storage.LocalFile;
import io.tailrace.sink.iceberg.storage.LocalOrRemoteIO;
import java.net.URLDecoder;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Where tables are found and made: a folder, or one of Iceberg's catalogs. Several threads may use it. */
public interface Warehouse extends AutoCloseable {
    /** Null if there is no such table. */
    @Nullable
    TableOperations load(TableIdentifier name);

    /** Does nothing if another task was first. */
    void create(TableIdentifier name, Schema schema, Map<String, String> properties);

    /** Throws if the place is unreachable, or refuses the login. It writes nothing. */
    void probe();

    @Override
    void close();

    /** It does not connect yet. */
    static Warehouse of(IcebergSettings settings) {
        Map<String, String> properties = settings.passedOn(IcebergSettings.CATALOG);
        String url = settings.url().replaceFirst("(?<=[^/])/+$", "");
        boolean isRest = url.matches("(?i)https?://.*");
        boolean isFolder = url.matches("/.*|(file|s3a?):.*");
        if (LocalFile.isLocal(url)) {
            url = "file://"
                    + new LocalFile(url.startsWith("/") ? url : URLDecoder.decode(url.replace("+", "%2B"), UTF_8))
                            .path();
        }
        if (!properties.containsKey(CatalogUtil.ICEBERG_CATALOG_TYPE)
                && !properties.containsKey(CatalogProperties.CATALOG_IMPL)) {
            if (isFolder) {
                return new FolderWarehouse(url, FolderStore.of(url, properties));
            }
            if (!isRest) {
                throw new ConfigException("Only file:// and s3:// folders need no catalog. Name one in "
                        + IcebergSettings.CATALOG + "type.");
            }
            properties.put(CatalogUtil.ICEBERG_CATALOG_TYPE, CatalogUtil.ICEBERG_CATALOG_TYPE_REST);
        }
        boolean isServer = isRest || url.matches("(thrift|jdbc):.*");
        properties.putIfAbsent(isServer ? CatalogProperties.URI : CatalogProperties.WAREHOUSE_LOCATION, url);
        properties.putIfAbsent(CatalogProperties.FILE_IO_IMPL, LocalOrRemoteIO.class.getName());
        // Left alone, a catalog that hangs is waited for without end.
        properties.putIfAbsent("rest.client.connection-timeout-ms", "10000");
        properties.putIfAbsent("rest.client.socket-timeout-ms", "60000");
        return new CatalogWarehouse(properties);
    }
}
