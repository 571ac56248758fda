apiVersion: v1
kind: Namespace
metadata:
  name: openshift-baker
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: baker-operator
  namespace: openshift-baker
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: baker-operator
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
rules:
  - { apiGroups: [''], resources: [configmaps], verbs: [get, list, watch, create, update] }
  - { apiGroups: [config.openshift.io], resources: [clusteroperators/status], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: baker-operator
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: baker-operator }
subjects:
  - { kind: ServiceAccount, namespace: openshift-baker, name: baker-operator }
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata:
  name: baker
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: baker-operator
  namespace: openshift-baker
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
spec:
  selector:
    matchLabels: { app: baker-operator }
  template:
    metadata:
      labels: { app: baker-operator }
    spec:
      serviceAccountName: baker-operator
      containers:
        - name: operator
          image: registry.invalid/baker-operator:latest
          command: [baker-operator]
