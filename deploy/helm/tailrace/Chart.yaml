apiVersion: v2
name: tailrace
description: Tailrace's reconciler, a Kafka Connect worker, and the sinks of a pipeline file
version: 0.1.0
appVersion: 0.1.0
