{{- $it := list . "reconciler" }}
{{- $name := printf "%s-reconciler" .Release.Name }}
{{- $settings := include "tailrace.reconcilerSettings" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
data:
  reconciler.properties: | {{- $settings | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "tailrace.labels" $it | nindent 4 }}
  ports:
    - {name: metrics, port: 9472, targetPort: metrics}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
spec:
  replicas: {{ .Values.reconciler.replicas }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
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
            - {name: state, mountPath: /var/lib/tailrace}
          args: [reconciler, --config, /etc/tailrace/reconciler.properties]
          ports:
            - {name: metrics, containerPort: 9472}
          # /health fails while Kafka or the agents are down, which no restart cures and which must not block a rollout.
          startupProbe:
            httpGet: {path: /metrics, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /metrics, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.reconciler.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.reconciler.storage }}}
