# The output of helm template, with two faults on purpose: Flux's substitution cannot
# parse the script, and the API server refuses a number as the value of a variable.
---
# Source: queue/templates/scripts.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: queue-scripts
  labels:
    app.kubernetes.io/managed-by: Helm
data:
  start.sh: |
    flags=(--data /data)
    exec queue "${flags[@]}"
---
# Source: queue/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: queue
  labels:
    app.kubernetes.io/managed-by: Helm
spec:
  selector:
    matchLabels:
      app: queue
  template:
    metadata:
      labels:
        app: queue
    spec:
      containers:
        - name: queue
          image: registry.example.com/queue:4.1.0
          command: [bash, /scripts/start.sh]
          env:
            - name: REGION
              value: ${REGION}
            - name: DURABLE
              value: true
          volumeMounts:
            - name: scripts
              mountPath: /scripts
      volumes:
        - name: scripts
          configMap:
            name: queue-scripts
