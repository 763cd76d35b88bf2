{{- if .Values.console.enabled }}
{{- $it := list . "console" }}
{{- $name := printf "%s-console" .Release.Name }}
{{- $own := .Values.console }}
{{- $settings := include "tailrace.commandSettings" . }}
{{- /* The workers fill a sink's secrets in, so the console needs the file and those secrets to read its target. */}}
{{- $readsFile := and .Values.pipeline $own.secret }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
data:
  tailrace.properties: | {{- $settings | nindent 4 }}
  {{- if $readsFile }}
  pipeline.yaml: {{ toJson .Values.pipeline }}
  {{- end }}
{{- if $own.tlsSecret }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
spec:
  selector: {{- include "tailrace.labels" $it | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
spec:
  # Its plots and its actions live in one process.
  replicas: 1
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
          args:
            - console
            - --config=/etc/tailrace/tailrace.properties
            - {{ printf "--token-file=%s" ($own.tokenFile | default "/tmp/token") | quote }}
            {{- if $readsFile }}
            - --sink-file=/etc/tailrace/pipeline.yaml
            {{- end }}
            {{- if $own.tlsSecret }}
            - --listen=0.0.0.0
            - --tls-cert=/run/secrets/tailrace/tls.crt
            - --tls-key=/run/secrets/tailrace/tls.key
            {{- range append $own.hosts (printf "%s.%s.svc" $name .Release.Namespace) }}
            - {{ printf "--advertise=%s" . | quote }}
            {{- end }}
          ports:
            - {name: https, containerPort: 8084}
          readinessProbe:
            tcpSocket: {port: https}
            {{- end }}
{{- end }}
