apiVersion: v1
kind: ConfigMap
metadata: { name: tenant, namespace: openshift-config }
data: { name: first }
