apiVersion: v1
kind: Namespace
metadata: {name: infra}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {public: "yes"}}
---
apiVersion: v1
kind: Namespace
metadata: {name: blog}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: infra}
spec:
  gatewayClassName: status
  listeners:
    - {name: own, port: 8001, protocol: HTTP}
    - name: labelled
      port: 8002
      protocol: HTTP
      allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {public: "yes"}}}}
    - {name: wildcard, port: 8003, protocol: HTTP, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}
    - {name: exact, port: 8004, protocol: HTTP, hostname: www.example.org, allowedRoutes: {namespaces: {from: All}}}
    - {name: grpc, port: 8005, protocol: HTTP, allowedRoutes: {namespaces: {from: All}, kinds: [{kind: GRPCRoute}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: ReferenceGrant
metadata: {name: http-from-blog, namespace: shop}
spec:
  from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: blog}]
  to: [{group: "", kind: Service}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ReferenceGrant
metadata: {name: web-only, namespace: blog}
spec:
  from:
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: infra}
    - {group: gateway.networking.k8s.io, kind: GRPCRoute, namespace: shop}
  to: [{group: "", kind: Service, name: web}]
