{{/* Each takes a list: the chart's context, and the name of the component. */}}

{{- define "tailrace.labels" -}}
app.kubernetes.io/name: tailrace
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The names of the Secrets that a component gets, as JSON. */}}
{{- define "tailrace.secrets" -}}
{{- $values := (first .).Values -}}
{{- $own := get $values (last .) | default dict -}}
{{ list $values.secret $own.secret | compact | uniq | toJson }}
{{- end }}

{{/* A pod's spec, but for its container. */}}
{{- define "tailrace.pod" -}}
{{- $ := first . -}}
{{- $security := dict "runAsNonRoot" true "runAsUser" 999 "runAsGroup" 999 "fsGroup" 999
      "fsGroupChangePolicy" "OnRootMismatch" "seccompProfile" (dict "type" "RuntimeDefault") -}}
{{- $defaults := dict "automountServiceAccountToken" false "enableServiceLinks" false "securityContext" $security -}}
{{ mergeOverwrite $defaults $.Values.pod | toYaml }}
volumes:
  - name: config
    configMap: {name: {{ $.Release.Name }}-{{ last . }}}
  - name: secrets
    projected:
      sources:
        {{- $tls := eq (last .) "console" | ternary $.Values.console.tlsSecret "" }}
        {{- range append (include "tailrace.secrets" . | fromJsonArray) $tls | compact | uniq }}
        - secret: {name: {{ quote . }}}
        {{- else }} []
        {{- end }}
  - name: tmp
    emptyDir: {}
{{- end }}

{{/* What every container has. It ends in the list of mounts, so that the caller can add one. */}}
{{- define "tailrace.container" -}}
{{- $ := first . -}}
{{- $own := get $.Values (last .) | default (dict "javaOptions" "-Xmx256m" "resources"
      (dict "requests" (dict "cpu" "100m" "memory" "512Mi") "limits" (dict "memory" "512Mi"))) -}}
name: {{ last . }}
image: {{ quote $.Values.image }}
resources: {{ toJson $own.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
env:
  - name: TAILRACE_JAVA_OPTS
    value: {{ quote $own.javaOptions }}
  - name: POD_IP
    valueFrom: {fieldRef: {fieldPath: status.podIP}}
envFrom:
  {{- range include "tailrace.secrets" . | fromJsonArray }}
  - secretRef: {name: {{ quote . }}}
  {{- else }} []
  {{- end }}
volumeMounts:
  - {name: config, mountPath: /etc/tailrace, readOnly: true}
  - {name: secrets, mountPath: /run/secrets/tailrace, readOnly: true}
  - {name: tmp, mountPath: /tmp}
{{- end }}
