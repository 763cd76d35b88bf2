/** Names, creates, corrects and watches a prefix's topics. */
package io.tailrace.pipeline.topics;
