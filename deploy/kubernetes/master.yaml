# Workers and drivers look the master up once, so the Service must have an address of its own,
# which outlasts the pod. A headless one would not do.
apiVersion: v1
kind: Service
metadata:
  name: minispark-master
spec:
  selector: {app: minispark, component: master}
  ports:
    - {name: master, port: 7077}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: minispark-master
spec:
  replicas: 1
  # Never two masters.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: minispark, component: master}
  template:
    metadata:
      labels: {app: minispark, component: master}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: master
          image: minispark
          imagePullPolicy: IfNotPresent
          command: [minispark, master, --host=$(POD_IP), --pid-file=/tmp/minispark.pid]
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports:
            - {name: master, containerPort: 7077}
          startupProbe:
            exec: {command: [minispark, health, /tmp/minispark.pid]}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 30
          livenessProbe:
            exec: {command: [minispark, health, /tmp/minispark.pid]}
            periodSeconds: 20
            timeoutSeconds: 10
          resources:
            limits: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/minispark}
            - {name: secrets, mountPath: /var/lib/minispark/secrets, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: secrets
          secret: {secretName: minispark-secrets, defaultMode: 0440}
