apiVersion: v1
kind: ConfigMap
metadata: {name: wiki, namespace: wiki}
data:
  site.conf: "server { listen 8080; }"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wiki, namespace: wiki}
spec:
  selector: {matchLabels: {app: wiki}}
  template:
    metadata: {labels: {app: wiki}}
    spec:
      containers:
        - name: nginx
          image: nginxinc/nginx-unprivileged:1.27
          ports:
            - {name: http-web, containerPort: 8080}
          volumeMounts:
            - {name: site, mountPath: /etc/nginx/conf.d}
      volumes:
        - name: site
          configMap: {name: wiki}
---
apiVersion: v1
kind: Service
metadata: {name: wiki, namespace: wiki}
spec:
  selector: {app: wiki}
  ports:
    - {name: http, port: 8080, targetPort: web}
