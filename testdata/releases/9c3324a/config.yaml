apiVersion: chartmend.dev/v1alpha1
kind: Chartmend
metadata: {name: mend}
spec:
  for: flux
  namespace: edge
  kubeVersion: "1.34"
  accept:
    - {rule: unresolved-target-port}
  flux:
    variables: [REGION]
  reload:
    auto: true
    roll: true
    targets:
      - {target: {kind: Deployment, name: site}, profile: edge}
    profiles:
      - name: edge
        extends: nginx
        images: [platform/edge]
      - name: gateway
        images: [platform/gateway]
        programs: [gateway]
        config: {flags: [--config], syntax: yaml, relativeTo: main, rereads: [routes]}
        reload:
          by: post
          post: {port: 7000, path: /admin/reload}
