# docs/guides/kubernetes.md explains these values.

# Required. Built from the project's Dockerfile.
image: ""

# Settings for every pod, from docs/reference/settings.md. The two addresses are required.
settings:
  topic.prefix: cdc
  kafka.bootstrap.servers: ""
  schema.registry.url: ""

# The name of a Secret for every pod. Each key is a variable, and a file in /run/secrets/tailrace.
secret: ""

# The text of the pipeline file: --set-file pipeline=pipeline.yaml. Without it, no connector is touched.
pipeline: ""

# Added to every pod's spec, such as serviceAccountName, imagePullSecrets, nodeSelector or tolerations.
pod: {}

reconciler:
  replicas: 1
  settings: {}
  storage: 20Gi
  storageClassName: ""
  javaOptions: -Xmx512m
  resources:
    requests: {cpu: "1", memory: 1536Mi}
    limits: {memory: 1536Mi}

connect:
  replicas: 1
  # Kafka Connect's own worker settings.
  settings: {}
  # The name of a Secret for the workers alone, with what the pipeline file refers to.
  secret: ""
  javaOptions: -Xmx1g
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 2Gi}
