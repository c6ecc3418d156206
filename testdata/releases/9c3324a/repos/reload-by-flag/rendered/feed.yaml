apiVersion: pulsar.streamnative.io/v1alpha1
kind: PulsarProxy
metadata: {name: feed, namespace: blog}
spec:
  brokerAddress: broker
  webSocketServiceEnabled: true
  config: {tls: {enabled: false}}
---
# Source: feed/templates/scripts.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: feed-scripts, namespace: blog, labels: {app.kubernetes.io/managed-by: Helm}}
data:
  start.sh: exec feed "${flags[@]}"
