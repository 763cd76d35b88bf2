/** Retires a table and changes the partition count: the operations that delete topics. */
package io.tailrace.admin.topics;
