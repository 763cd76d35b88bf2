{{- $it := list . "connect" }}
{{- $name := printf "%s-connect" .Release.Name }}
{{- $settings := include "tailrace.workerSettings" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
data:
  worker.properties: | {{- $settings | nindent 4 }}
  # For commands that are run in a worker's pod.
  tailrace.properties: | {{- include "tailrace.commandSettings" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
spec:
  selector: {{- include "tailrace.labels" $it | nindent 4 }}
  ports:
    - {name: rest, port: 8083, targetPort: rest}
---
# The REST API has no login, and whoever can register a connector can read the rows and the workers' secrets.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "tailrace.labels" $it | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: tailrace
              app.kubernetes.io/instance: {{ quote .Release.Name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
spec:
  replicas: {{ .Values.connect.replicas }}
  # Workers of two releases must not share the tasks.
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "tailrace.labels" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tailrace.labels" $it | nindent 8 }}
      annotations:
        checksum/settings: {{ sha256sum $settings | quote }}
    spec:
      {{- include "tailrace.pod" $it | nindent 6 }}
      containers:
        - {{- include "tailrace.container" $it | nindent 10 }}
          command:
            - sh
            - -fc
            - >-
              exec java -XX:+ExitOnOutOfMemoryError $TAILRACE_JAVA_OPTS
              -cp "/opt/tailrace/servers/kafka/*${TAILRACE_CLASSPATH:+:$TAILRACE_CLASSPATH}"
              org.apache.kafka.connect.cli.ConnectDistributed /etc/tailrace/worker.properties
          ports:
            - {name: rest, containerPort: 8083}
          startupProbe:
            httpGet: {path: /health, port: rest}
            periodSeconds: 5
            timeoutSeconds: 15
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /health, port: rest}
            periodSeconds: 20
            timeoutSeconds: 15
          # Unlike /health, this does not depend on Kafka.
          livenessProbe:
            httpGet: {path: /, port: rest}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
