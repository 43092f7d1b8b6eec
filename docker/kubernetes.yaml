# API nodes behind a service, and workers that scale on the depth of the queue. docs/containers.md says what it needs.
apiVersion: v1
kind: ConfigMap
metadata: {name: fracture}
data:
  FRACTURED_TOKEN_FILE: /run/tokens/tokens
  FRACTURED_CACHE_SIZE: 10G
---
apiVersion: v1
kind: Service
metadata: {name: fracture}
spec:
  selector: {app: fracture, role: api}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fracture-api}
spec:
  replicas: 2
  selector:
    matchLabels: {app: fracture, role: api}
  template:
    metadata:
      labels: {app: fracture, role: api}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: fractured
          image: registry.example.com/fracture:1
          args: [--role, api]
          envFrom: [{configMapRef: {name: fracture}}, {secretRef: {name: fracture-stores}}]
          ports: [{name: http, containerPort: 8080}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: cache, mountPath: /data}
            - {name: tokens, mountPath: /run/tokens, readOnly: true}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: tokens, secret: {secretName: fracture-tokens}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fracture-worker}
spec:
  # The autoscaler sets the replicas.
  selector:
    matchLabels: {app: fracture, role: worker}
  template:
    metadata:
      labels: {app: fracture, role: worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: fractured
          image: registry.example.com/fracture:1
          args: [--role, worker]
          envFrom: [{configMapRef: {name: fracture}}, {secretRef: {name: fracture-stores}}]
          ports: [{name: http, containerPort: 8080}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {cpu: "2", memory: 8Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: cache, mountPath: /data}
            - {name: tokens, mountPath: /run/tokens, readOnly: true}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: tokens, secret: {secretName: fracture-tokens}}
---
# Asks for one worker to every four waiting jobs. The queue is also empty when the workers just keep up, so they leave
# slowly.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fracture-worker}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fracture-worker}
  minReplicas: 1
  maxReplicas: 50
  metrics:
    - type: External
      external:
        metric: {name: fractured_queue_depth}
        target: {type: AverageValue, averageValue: "4"}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 300
      policies: [{type: Percent, value: 20, periodSeconds: 60}]
