apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: chartmend
spec:
  discover:
    fileName: chartmend.yaml
  generate:
    command: [chartmend, argocd]
