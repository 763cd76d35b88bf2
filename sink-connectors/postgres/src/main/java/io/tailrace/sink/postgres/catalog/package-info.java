/** What a table is: its columns in Postgres's catalog, the layout that the sink stores for it, and its types. */
package io.tailrace.sink.postgres.catalog;
