apiVersion: v1
kind: ConfigMap
metadata: {name: shop, namespace: shop}
data:
  site.conf: "server { listen 8080; }"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, namespace: shop}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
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
          configMap: {name: shop}
---
apiVersion: v1
kind: Service
metadata: {name: shop, namespace: shop}
spec:
  selector: {app: shop}
  ports:
    - {name: http, port: 8080, targetPort: web}
