apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: shop}
spec:
  interval: 5m
  url: https://git.example.com/shop
  ref: {branch: main}
  secretRef: {name: git}
  include: [{repository: {name: base}, toPath: base}]
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: shop}
spec: {interval: 1h, type: oci, url: "oci://charts.example.com/shop", insecure: false}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: shop}
spec:
  interval: 1h
  url: oci://charts.example.com/shop
  ref: {tag: "1.2"}
  layerSelector: {mediaType: application/tar, operation: copy}
  verify: {provider: cosign}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop}
spec:
  interval: 10m
  path: ./shop
  prune: true
  targetNamespace: shop
  sourceRef: {kind: GitRepository, name: shop}
  dependsOn: [{name: base}]
  decryption: {provider: sops, secretRef: {name: age}}
  patches: [{patch: "[]", target: {kind: Deployment}}]
  postBuild:
    substitute: {PORT: "80"}
    substituteFrom: [{kind: ConfigMap, name: settings, optional: true}]
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  interval: 10m
  timeout: 5m
  releaseName: shop
  chart:
    spec: {chart: shop, version: "1.2", sourceRef: {kind: HelmRepository, name: shop}}
  install: {createNamespace: true, crds: CreateReplace, remediation: {retries: 3}}
  upgrade: {remediation: {strategy: rollback}}
  driftDetection: {mode: enabled, ignore: [{paths: [/spec/replicas]}]}
  valuesFrom: [{kind: Secret, name: shop, valuesKey: password, targetPath: auth.password}]
  postRenderers: [{kustomize: {images: [{name: shop, newTag: "2"}]}}]
  values: {replicas: 2}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata: {name: chat}
spec: {type: slack, channel: alerts, secretRef: {name: chat}}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: chat}
spec:
  providerRef: {name: chat}
  eventSeverity: error
  eventSources: [{kind: HelmRelease, name: "*"}]
---
apiVersion: notification.toolkit.fluxcd.io/v1
kind: Receiver
metadata: {name: push}
spec:
  type: github
  events: [push]
  secretRef: {name: hook}
  resources: [{kind: GitRepository, name: shop}]
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata: {name: shop}
spec:
  imageRepositoryRef: {name: shop}
  policy: {numerical: {order: asc}}
