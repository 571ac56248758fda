apiVersion: v1
kind: ConfigMap
metadata:
  name: audience
  namespace: openshift-config
data:
  name: world
