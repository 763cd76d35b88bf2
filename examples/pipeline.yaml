# yaml-language-server: $schema=pipeline.schema.json
# docs/reference/pipeline-file.md explains every key.

# Leave these three out under tailrace server.
kafka: localhost:9092
registry: http://localhost:8081
connect: http://localhost:8083

sinks:
  replica:
    type: postgres
    url: postgresql://tailrace:${env:PG_PASSWORD}@localhost:5432/analytics
    tables: [shop.*]
  search:
    type: elasticsearch
    url: http://localhost:9200
    tables:
      - name: shop.products
        where: status = 'live' AND price > 0
        exclude: [cost]
        target: catalogue
      - name: shop.customers
        hash: [email]
    hash_key: ${env:HASH_KEY}
  cache:
    type: redis
    url: redis://localhost:6379
    tables: [shop.products]
    settings:
      mode: invalidate
      key.format.shop.products: product:${id}
  lake:
    type: iceberg
    url: file:///data/lake
  purge:
    type: webhook
    url: http://localhost:8000/hook
    secret: ${env:HOOK_SECRET}
