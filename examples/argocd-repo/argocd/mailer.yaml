apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: mailer
  namespace: argocd
spec:
  project: default
  sources:
    - repoURL: https://git.example.com/platform.git
      path: charts/mailer
      helm:
        valueFiles: [$values/envs/production.yaml]
        parameters:
          - name: sender
            value: $ARGOCD_APP_NAME@example.com
    - repoURL: https://git.example.com/platform.git
      ref: values
  destination:
    name: production
    namespace: mail
