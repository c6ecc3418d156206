apiVersion: v1
kind: ConfigMap
metadata: {name: blog, namespace: blog}
data:
  site.conf: "server { listen 8080; }"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: blog, namespace: blog}
spec:
  selector: {matchLabels: {app: blog}}
  template:
    metadata: {labels: {app: blog}}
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
          configMap: {name: blog}
---
apiVersion: v1
kind: Service
metadata: {name: blog, namespace: blog}
spec:
  selector: {app: blog}
  ports:
    - {name: http, port: 8080, targetPort: web}
