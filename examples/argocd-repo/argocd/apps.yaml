apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: apps
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - list:
              elements:
                - cluster: staging
                - cluster: production
          - git:
              repoURL: https://git.example.com/platform.git
              revision: HEAD
              directories:
                - path: apps/*
  template:
    metadata:
      name: "{{ .path.basename }}-{{ .cluster }}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/platform.git
        path: "{{ .path.path }}"
      destination:
        name: "{{ .cluster }}"
        namespace: "{{ .path.basename }}"
      syncPolicy:
        automated:
          prune: true
        syncOptions: [CreateNamespace=true, ServerSideApply=true]
