apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  relay: {{ .Values.relay }}
  sender: {{ .Values.sender }}
