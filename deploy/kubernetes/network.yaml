# Other pods reach only the Spark Connect port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: minispark
spec:
  podSelector:
    matchLabels: {app: minispark}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: minispark}
    - ports:
        - {port: 15002}
