apiVersion: v1
kind: Namespace
metadata:
  name: openshift-locksmith
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: locksmith-operator
  namespace: openshift-locksmith
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: locksmith-operator
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
rules:
  - { apiGroups: [''], resources: [configmaps], verbs: [get, list, watch, create, update] }
  - { apiGroups: [''], resources: [secrets], verbs: [create, delete] }
  - { apiGroups: [config.openshift.io], resources: [clusteroperators/status], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: locksmith-operator
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: locksmith-operator }
subjects:
  - { kind: ServiceAccount, namespace: openshift-locksmith, name: locksmith-operator }
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata:
  name: locksmith
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: locksmith-operator
  namespace: openshift-locksmith
  annotations: { include.release.openshift.io/self-managed-high-availability: 'true' }
spec:
  selector:
    matchLabels: { app: locksmith-operator }
  template:
    metadata:
      labels: { app: locksmith-operator }
    spec:
      serviceAccountName: locksmith-operator
      containers:
        - name: operator
          image: registry.invalid/locksmith-operator:latest
          command: [locksmith-operator]
          env: [{ name: MENDED, value: '' }]
