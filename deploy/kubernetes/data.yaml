# Inputs, outputs and SQL's tables, which every worker and driver must see at the same path.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: minispark-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 10Gi}
