{{- if .Values.pipeline }}
{{- $it := list . "apply" }}
{{- $name := printf "%s-apply" .Release.Name }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
data:
  tailrace.properties: | {{- include "tailrace.commandSettings" . | nindent 4 }}
  pipeline.yaml: {{ toJson .Values.pipeline }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels: {{- include "tailrace.labels" $it | nindent 4 }}
  annotations:
    helm.sh/hook: post-install,post-upgrade,post-rollback
    # It stays until the next one, for its log.
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  # The retries take two and a half minutes, in which a worker can start.
  backoffLimit: 4
  template:
    metadata:
      labels: {{- include "tailrace.labels" $it | nindent 8 }}
    spec:
      {{- include "tailrace.pod" $it | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "tailrace.container" $it | nindent 10 }}
          args: [apply, --config, /etc/tailrace/tailrace.properties, /etc/tailrace/pipeline.yaml]
{{- end }}
