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

console:
  enabled: true
  # The name of a Secret with what the pipeline file refers to, such as connect.secret. With it, the console can read the sinks' targets.
  secret: ""
  # A file with the login token, such as /run/secrets/tailrace/CONSOLE_TOKEN. Without it, each pod makes a token of its own.
  tokenFile: ""
  # The name of a TLS Secret. Without it, the console stays on the pod's loopback, where kubectl port-forward reaches it.
  tlsSecret: ""
  # With TLS, the names by which browsers reach it.
  hosts: []
  javaOptions: -Xmx512m
  resources:
    requests: {cpu: 50m, memory: 512Mi}
    limits: {memory: 1Gi}
