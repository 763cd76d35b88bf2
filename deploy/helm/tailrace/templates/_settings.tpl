{{/* A map as a properties file. These go in ConfigMaps, so it refuses a secret in clear. */}}
{{- define "tailrace.properties" -}}
{{- range $name, $value := . }}
{{- /* Helm would print a large number with an exponent. */}}
{{- $text := kindIs "string" $value | ternary (toString $value) (toJson $value) | trim }}
{{- $isSecret := regexMatch "(password|secret|token|user\\.info|keystore\\.key)$" $name }}
{{- if or (and $isSecret $text (not (contains "${" $text))) (regexMatch "(?i)(password|secret)\\s*=\\s*[\"']?[^\"'$\\s]|://[^/@:]*:[^/@$]+@" $text) }}
{{- fail (printf "%s has a secret in clear. Put it in the Secret that the value `secret` names, and write ${env:KEY} in its place." $name) }}
{{- end }}
{{ $name }}={{ $text | replace "\\" "\\\\" | replace "\n" "\\n" }}
{{- end }}
{{- end }}

{{- define "tailrace.commandSettings" -}}
{{- $own := dict "connect.url" (printf "http://%s-connect:8083" .Release.Name) -}}
{{ include "tailrace.properties" (mergeOverwrite $own .Values.settings) | trim }}
{{- end }}

{{- define "tailrace.reconcilerSettings" -}}
{{- $own := dict "state.dir" "/var/lib/tailrace/reconciler" "metrics.host" "${env:POD_IP}" "metrics.port" 9472 -}}
{{ include "tailrace.properties" (mergeOverwrite $own .Values.settings .Values.reconciler.settings) | trim }}
{{- end }}

{{- define "tailrace.workerDefaults" -}}
{{- $group := printf "%v-connect" (get .Values.settings "topic.prefix") -}}
bootstrap.servers: {{ get .Values.settings "kafka.bootstrap.servers" | quote }}
group.id: {{ $group }}
listeners: http://${env:POD_IP}:8083
plugin.path: /opt/tailrace/plugins
plugin.discovery: service_load
key.converter: org.apache.kafka.connect.json.JsonConverter
value.converter: org.apache.kafka.connect.json.JsonConverter
{{- range list "config" "offset" "status" }}
{{ . }}.storage.topic: {{ $group }}-{{ . }}
{{ . }}.storage.replication.factor: {{ get $.Values.settings "topic.replication.factor" | default -1 }}
{{- end }}
config.providers: env,file,directory
config.providers.env.class: org.apache.kafka.common.config.provider.EnvVarConfigProvider
config.providers.file.class: org.apache.kafka.common.config.provider.FileConfigProvider
config.providers.file.param.allowed.paths: /run/secrets/tailrace
config.providers.directory.class: org.apache.kafka.common.config.provider.DirectoryConfigProvider
config.providers.directory.param.allowed.paths: /run/secrets/tailrace
# A pod that has gone never comes back, so its tasks and partitions must not wait minutes for it.
scheduled.rebalance.max.delay.ms: 0
consumer.session.timeout.ms: 10000
{{- end }}

{{/* The worker and each of its clients log in to Kafka as the other pods do. */}}
{{- define "tailrace.workerSettings" -}}
{{- $own := include "tailrace.workerDefaults" . | fromYaml -}}
{{- range $name, $value := .Values.settings }}
{{- if regexMatch "^kafka\\.(security|sasl|ssl)\\." $name }}
{{- /* Kafka reads a whole file as a key of its directory. */}}
{{- $text := regexReplaceAll "\\$\\{file:([^:}]*)/([^:}/]*)}" (toString $value) "$${directory:${1}:${2}}" }}
{{- range list "" "producer." "consumer." "admin." }}
{{- $_ := set $own (print . (trimPrefix "kafka." $name)) $text }}
{{- end }}
{{- end }}
{{- end }}
{{- include "tailrace.properties" (mergeOverwrite $own .Values.connect.settings) | trim }}
{{- end }}
