package io.tailrace.reconciler.streams;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.topics.ErasureDeadline;
import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteBufferManager;

/** Keeps the stores of all tasks within one <b>bounded</b> amount of memory. Public because Kafka Streams makes it. */
public final class RocksDbMemory implements RocksDBConfigSetter {
    public static final String BUDGET = "tailrace.rocksdb.budget";

    /** Of the cache, which data does not take from filters and indexes. */
    private static final double FILTER_SHARE = 0.3;

    /** Shared by all stores for the life of the process. Write buffers may take half of the cache. */
    public record Budget(Cache cache, WriteBufferManager writeBuffers) {
        public static Budget of(long bytes) {
            RocksDB.loadLibrary();
            Cache cache = new LRUCache(bytes, -1, false, FILTER_SHARE);
            return new Budget(cache, new WriteBufferManager(bytes / 2, cache));
        }
    }

    @Override
    public void setConfig(String storeName, Options options, Map<String, Object> configs) {
        Budget budget = (Budget) requireNonNull(configs.get(BUDGET));
        BlockBasedTableConfig tables = (BlockBasedTableConfig) options.tableFormatConfig();
        tables.setBlockCache(budget.cache())
                .setCacheIndexAndFilterBlocks(true)
                .setPinL0FilterAndIndexBlocksInCache(true)
                // In pieces, since a large file's whole index and filter would each be read again and again into a
                // small cache.
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setPartitionFilters(true)
                .setPinTopLevelIndexAndFilter(true)
                .setCacheIndexAndFilterBlocksWithHighPriority(true);
        options.setTableFormatConfig(tables);
        options.setWriteBufferManager(budget.writeBuffers());
        // Each new row is a read that finds nothing. Streams leaves out the filters that answer it at once.
        options.setOptimizeFiltersForHits(false);
        options.setMemtablePrefixBloomSizeRatio(0.02).setMemtableWholeKeyFiltering(true);
        options.setCompressionType(CompressionType.LZ4_COMPRESSION);
        // An overwritten value stays in its file until that is compacted. See WriteBufferFlush.
        options.setPeriodicCompactionSeconds(ErasureDeadline.PERIOD.toSeconds());
        // The manifest names the first and last key of every file that it has ever listed, so each change starts a new
        // one.
        options.setMaxManifestFileSize(1);
    }

    @Override
    public void close(String storeName, Options options) {
        // The budget outlives each store.
    }
}
