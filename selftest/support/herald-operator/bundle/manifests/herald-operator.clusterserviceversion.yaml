apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: herald-operator.v0.1.0
  namespace: placeholder
  annotations:
    operatorframework.io/suggested-namespace: herald
    alm-examples: |-
      [
        { "apiVersion": "herald.example.com/v1", "kind": "Notice", "metadata": { "name": "sketch" }, "spec": {} },
        { "apiVersion": "herald.example.com/v1", "kind": "Notice", "metadata": { "name": "locked" }, "spec": { "text": "a", "password": "absent" } },
        { "apiVersion": "herald.example.com/v1alpha1", "kind": "Notice", "metadata": { "name": "news" }, "spec": { "text": "old" } },
        { "apiVersion": "herald.example.com/v1", "kind": "Notice", "metadata": { "name": "news" }, "spec": { "text": "new" } }
      ]
spec:
  installModes: [{ type: OwnNamespace, supported: true }]
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: herald
          rules: [{ apiGroups: [route.openshift.io], resources: [routes], verbs: [list] }]
      permissions:
        - serviceAccountName: herald
          rules:
            - { apiGroups: [''], resources: [configmaps], verbs: [get, create] }
            - { apiGroups: [herald.example.com], resources: [notices], verbs: [list, update] }
      deployments:
        - name: herald-controller-manager
          spec:
            selector: { matchLabels: { app: herald } }
            template:
              metadata: { labels: { app: herald } }
              spec:
                serviceAccountName: herald
                containers:
                  - { name: kube-rbac-proxy, image: registry.invalid/herald-operator/proxy }
                  - name: manager
                    image: controller:latest
                    command: [/usr/local/bin/manager]
                    ports: [{ name: webhook, containerPort: 9443 }]
                    env:
                      - name: WATCH_NAMESPACE
                        valueFrom: { fieldRef: { fieldPath: "metadata.annotations['olm.targetNamespaces']" } }
  webhookdefinitions:
    - &webhook
      type: ConversionWebhook
      generateName: cnotice.example.com
      deploymentName: herald-controller-manager
      targetPort: webhook
      admissionReviewVersions: [v1]
      sideEffects: None
      conversionCRDs: [notices.herald.example.com]
    - <<: *webhook
      type: ValidatingAdmissionWebhook
      generateName: vnotice.example.com
      conversionCRDs: []
      rules: [{ apiGroups: [herald.example.com], apiVersions: [v1], operations: [CREATE], resources: [notices] }]
