# A datacenter of cass-operator with an agent beside each node. See docs/guides/kubernetes.md.
apiVersion: cassandra.datastax.com/v1beta1
kind: CassandraDatacenter
metadata:
  name: dc1
spec:
  clusterName: demo
  serverType: cassandra
  serverVersion: 5.0.9
  size: 3
  storageConfig:
    cassandraDataVolumeClaimSpec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 100Gi}
  config:
    cassandra-yaml:
      authenticator: PasswordAuthenticator
      authorizer: CassandraAuthorizer

      # Add the rest to your own datacenter.
      cdc_enabled: true
  podTemplateSpec:
    spec:
      containers:
        # The operator fills this one in. Being first makes it kubectl's default.
        - name: cassandra
        - name: tailrace
          image: registry.example.com/tailrace:0.1.0
          args: [agent, --config, /etc/tailrace/agent.properties]
          env:
            - name: TAILRACE_JAVA_OPTS
              value: -Xmx512m
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          envFrom:
            - secretRef: {name: tailrace-agent}
          ports:
            - {name: tailrace, containerPort: 9471}
          # No readiness or startup probe: while one failed, the node would be out of its Service.
          livenessProbe:
            httpGet: {path: /metrics, port: tailrace}
            initialDelaySeconds: 60
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {cpu: "1", memory: 1Gi}
          # The user is the pod's, and so Cassandra's.
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            # The operator makes these two volumes. Keep their paths: the agent finds cassandra.yaml and cdc_raw by them.
            - {name: server-config, mountPath: /etc/cassandra, readOnly: true}
            - {name: server-data, mountPath: /var/lib/cassandra}
            - {name: tailrace-config, mountPath: /etc/tailrace, readOnly: true}
            - {name: tailrace-tmp, mountPath: /tmp}
      volumes:
        - name: tailrace-config
          configMap: {name: tailrace-agent}
        - name: tailrace-tmp
          emptyDir: {}
