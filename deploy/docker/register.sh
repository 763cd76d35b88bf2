#!/bin/sh
# Registers each example that is named, with the addresses in the environment in place of its localhost ones.
# A connector that exists keeps its settings.
set -eu

for example in "$@"; do
  name=$(sed -n 's/^  "name": "\(.*\)",$/\1/p' "$example")
  if curl -fs -o /dev/null "$CONNECT/connectors/${name:?is missing in $example}"; then
    echo "$name is registered already."
    continue
  fi
  body=$(sed -e "s|http://localhost:8081|$REGISTRY|" -e "s|localhost:5432|$POSTGRES|" \
    -e "s|localhost:9200|$ELASTICSEARCH|" -e "s|localhost:6379|$REDIS|" "$example")
  # The worker answers 409 while it rebalances the previous connector's tasks.
  curl -sS --fail-with-body --retry 10 --retry-delay 2 --retry-all-errors \
    -H 'Content-Type: application/json' --data "$body" "$CONNECT/connectors"
  echo
done
