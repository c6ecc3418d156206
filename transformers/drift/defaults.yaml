# The defaults inside the lists of each kind's spec, in the shape of a CRD's schema.
# e2e/argocd compares them with the real CRDs.
shared:
  - &parentRefs
    items:
      properties:
        group: {default: gateway.networking.k8s.io}
        kind: {default: Gateway}
  - &service
    group: {default: ""}
    kind: {default: Service}
  - &backend
    <<: *service
    weight: {default: 1}
  - &filters
    items:
      properties:
        cors:
          properties:
            maxAge: {default: 5}
        requestMirror:
          properties:
            backendRef: {properties: *service}
            fraction:
              properties:
                denominator: {default: 100}
        requestRedirect:
          properties:
            statusCode: {default: 302}
  - &filteredBackends
    items:
      properties:
        <<: *backend
        filters: *filters
  - &exact
    properties:
      type: {default: Exact}
  - &plainRoute
    properties:
      parentRefs: *parentRefs
      rules:
        items:
          properties:
            backendRefs:
              items: {properties: *backend}
  - &relabelings
    items:
      properties:
        action: {default: replace}
  - &endpoints
    items:
      properties:
        relabelings: *relabelings
        metricRelabelings: *relabelings

groups:
  gateway.networking.k8s.io:
    HTTPRoute:
      properties:
        parentRefs: *parentRefs
        rules:
          items:
            properties:
              backendRefs: *filteredBackends
              filters: *filters
              matches:
                default: [{path: {type: PathPrefix, value: /}}]
                items:
                  properties:
                    headers: {items: *exact}
                    queryParams: {items: *exact}
                    path:
                      default: {type: PathPrefix, value: /}
                      properties:
                        type: {default: PathPrefix}
                        value: {default: /}
    GRPCRoute:
      properties:
        parentRefs: *parentRefs
        rules:
          items:
            properties:
              backendRefs: *filteredBackends
              filters: *filters
              matches:
                items:
                  properties:
                    headers: {items: *exact}
                    method: *exact
    TLSRoute: *plainRoute
    TCPRoute: *plainRoute
    UDPRoute: *plainRoute
    Gateway:
      properties:
        addresses:
          items:
            properties:
              type: {default: IPAddress}
        listeners:
          x-kubernetes-list-type: map
          items:
            properties:
              allowedRoutes:
                properties:
                  kinds:
                    items:
                      properties:
                        group: {default: gateway.networking.k8s.io}
              tls:
                properties:
                  certificateRefs:
                    items:
                      properties:
                        group: {default: ""}
                        kind: {default: Secret}
  monitoring.coreos.com:
    ServiceMonitor:
      properties:
        endpoints: *endpoints
    PodMonitor:
      properties:
        podMetricsEndpoints: *endpoints
