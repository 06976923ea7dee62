apiVersion: v1
kind: Service
metadata:
  name: minispark-connect
spec:
  selector: {app: minispark, component: connect}
  ports:
    - {name: connect, port: 15002}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: minispark-connect
spec:
  replicas: 1
  # The server takes all free cores, so a second one would never start.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: minispark, component: connect}
  template:
    metadata:
      labels: {app: minispark, component: connect}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # An application that finds no worker fails.
        - name: await-worker
          image: minispark
          imagePullPolicy: IfNotPresent
          command:
            - sh
            - -c
            - trap 'exit 1' TERM; until minispark cluster status | grep -w alive; do sleep 1; done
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
        - name: connect
          image: minispark
          imagePullPolicy: IfNotPresent
          command:
            - minispark
            - connect
            - run
            - --host=minispark-connect
            - --bind=$(POD_IP)
            - --certificate=/etc/minispark-connect/tls.crt
            - --key=/etc/minispark-connect/tls.key
            - --conf=spark.sql.warehouse.dir=/data/warehouse
            # The cores of all workers. The default counts only those that have joined by now.
            - --conf=spark.default.parallelism=4
            # Sessions outlast a time without workers.
            - --conf=spark.minispark.executorWait=10min
          workingDir: /data
          env:
            - {name: MINISPARK_MASTER, value: "minispark://minispark-master"}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports:
            - {name: connect, containerPort: 15002}
          # The port opens once the server has executors.
          startupProbe:
            tcpSocket: {port: connect}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 300
          livenessProbe:
            tcpSocket: {port: connect}
            periodSeconds: 20
            timeoutSeconds: 10
          resources:
            limits: {cpu: 1, memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/minispark}
            - {name: secrets, mountPath: /var/lib/minispark/secrets, readOnly: true}
            - {name: tls, mountPath: /etc/minispark-connect, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
      volumes:
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: secrets
          secret: {secretName: minispark-secrets, defaultMode: 0440}
        - name: tls
          secret: {secretName: minispark-connect-tls, defaultMode: 0440}
        - name: data
          persistentVolumeClaim: {claimName: minispark-data}
