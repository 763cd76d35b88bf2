package io.tailrace.sink.elasticsearch;

class OpenSearchHealingIT extends HealingIT {
    @Override
    Server server() {
        return Server.OPENSEARCH;
    }
}
