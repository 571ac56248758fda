apiVersion: v1
kind: Namespace
metadata:
  name: openshift-greeter
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: greeter-operator
  namespace: openshift-greeter
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: greeter-operator
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
rules:
  - { apiGroups: [''], resources: [configmaps], verbs: [get, create, patch] }
  - { apiGroups: [config.openshift.io], resources: [clusteroperators/status], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: greeter-operator
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: greeter-operator }
subjects:
  - { kind: ServiceAccount, namespace: openshift-greeter, name: greeter-operator }
---
apiVersion: v1
kind: Service
metadata:
  name: metrics
  namespace: openshift-greeter
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
    service.alpha.openshift.io/serving-cert-secret-name: serving-cert
spec:
  selector: { app: greeter-operator }
  ports: [{ name: https, port: 443 }]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config
  namespace: openshift-greeter
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
    release.openshift.io/create-only: 'true'
data:
  greeting: hello
---
apiVersion: monitoring.example.com/v1
kind: AlertPolicy
metadata:
  name: greeter
  namespace: openshift-greeter
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: only-when-hosted
  namespace: openshift-greeter
  annotations:
    include.release.openshift.io/hypershift: 'true'
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata:
  name: greeter
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
status:
  versions: [{ name: operator, version: 0.0.1-snapshot }]
