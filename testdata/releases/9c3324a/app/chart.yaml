---
# Source: edge/templates/scripts.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: scripts, labels: {app.kubernetes.io/managed-by: Helm}}
data:
  start.sh: exec edge "${flags[@]}"
---
# Source: edge/templates/settings.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, labels: {app.kubernetes.io/managed-by: Helm}}
data:
  greet.sh: echo "${USER} in ${REGION}"
---
# Source: edge/templates/gateway.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: gateway}
data:
  gateway.yaml: "routes: /etc/gateway/routes.yaml"
  routes.yaml: "[]"
---
# Source: edge/templates/gateway.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway}
spec:
  selector: {matchLabels: {app: gateway}}
  template:
    metadata: {labels: {app: gateway}}
    spec:
      containers:
        - name: gateway
          image: example.com/platform/gateway:1
          args: [--config, /etc/gateway/gateway.yaml]
          startupProbe: {tcpSocket: {port: 7000}, successThreshold: 2}
          volumeMounts:
            - {name: config, mountPath: /etc/gateway}
      volumes:
        - name: config
          configMap: {name: gateway}
---
# Source: edge/templates/site.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: site}
data:
  site.conf: "server { listen 8080; }"
---
# Source: edge/templates/site.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: site}
spec:
  selector: {matchLabels: {app: site}}
  template:
    metadata: {labels: {app: site}}
    spec:
      containers:
        - name: edge
          image: example.com/platform/edge:1
          volumeMounts:
            - {name: site, mountPath: /etc/nginx/conf.d}
      volumes:
        - name: site
          configMap: {name: site}
