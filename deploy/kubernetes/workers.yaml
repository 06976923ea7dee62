apiVersion: apps/v1
kind: Deployment
metadata:
  name: minispark-worker
spec:
  replicas: 2
  # A draining worker needs another to move its shuffle files to.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: minispark, component: worker}
  template:
    metadata:
      labels: {app: minispark, component: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      # Longer than --drain-timeout.
      terminationGracePeriodSeconds: 120
      initContainers:
        # A worker that finds no master exits.
        - name: await-master
          image: minispark
          imagePullPolicy: IfNotPresent
          command:
            - sh
            - -c
            - trap 'exit 1' TERM; until minispark cluster status; do sleep 1; done
          env:
            - {name: MINISPARK_MASTER, value: "minispark://minispark-master"}
          resources:
            limits: {cpu: 500m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/minispark}
            - {name: secrets, mountPath: /var/lib/minispark/secrets, readOnly: true}
      containers:
        - name: worker
          image: minispark
          imagePullPolicy: IfNotPresent
          command:
            - minispark
            - worker
            - $(MINISPARK_MASTER)
            - --host=$(POD_IP)
            - --drain-timeout=100
            - --pid-file=/tmp/minispark.pid
          env:
            - {name: MINISPARK_MASTER, value: "minispark://minispark-master"}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          startupProbe:
            exec: {command: [minispark, health, /tmp/minispark.pid]}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 30
          livenessProbe:
            exec: {command: [minispark, health, /tmp/minispark.pid]}
            periodSeconds: 20
            timeoutSeconds: 10
          # The worker offers these cores, and 3/4 of this memory.
          resources:
            limits: {cpu: 2, memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/minispark}
            - {name: secrets, mountPath: /var/lib/minispark/secrets, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
      volumes:
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: secrets
          secret: {secretName: minispark-secrets, defaultMode: 0440}
        - name: data
          persistentVolumeClaim: {claimName: minispark-data}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: minispark-worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: minispark, component: worker}
