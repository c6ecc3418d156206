apiVersion: chartmend.dev/v1alpha1
kind: Chartmend
metadata: {name: mend}
spec:
  pulsarProxies:
    - {target: {name: feed}, websocket: embedded}
