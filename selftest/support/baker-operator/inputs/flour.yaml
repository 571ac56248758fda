apiVersion: v1
kind: ConfigMap
metadata: { name: flour, namespace: openshift-baker }
data: { kind: wheat }
