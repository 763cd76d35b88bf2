package io.tailrace.sink.elasticsearch;

import org.junit.jupiter.api.Tag;

@Tag("long")
class OpenSearchHealingIT extends HealingIT {
    @Override
    Server server() {
        return Server.OPENSEARCH;
    }
}
