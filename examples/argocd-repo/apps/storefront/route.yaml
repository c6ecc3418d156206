apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
spec:
  parentRefs:
    - name: edge
      namespace: network
  rules:
    - backendRefs:
        - name: shop
          port: 8080
