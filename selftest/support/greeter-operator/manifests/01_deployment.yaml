apiVersion: apps/v1
kind: Deployment
metadata:
  name: greeter-operator
  namespace: openshift-greeter
  annotations:
    include.release.openshift.io/self-managed-high-availability: 'true'
spec:
  selector:
    matchLabels: { app: greeter-operator }
  template:
    metadata:
      labels: { app: greeter-operator }
    spec:
      serviceAccountName: greeter-operator
      securityContext: { runAsUser: 1234 }
      initContainers:
        - name: prepare
          image: registry.invalid/greeter-operator:latest
          command: [/bin/sh, -c, 'echo prepared > /scratch/note']
          volumeMounts: [{ name: scratch, mountPath: /scratch }]
      containers:
        - name: operator
          image: registry.invalid/greeter-operator:latest
          command: [cluster-greeter-operator, start]
          args: ['--namespace=$(NAMESPACE)']
          env:
            - { name: VERSION, value: 0.0.1-snapshot }
            - { name: NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
          volumeMounts:
            - { name: config, mountPath: /var/run/configmaps/config }
            - { name: serving-cert, mountPath: /var/run/secrets/serving-cert }
            - { name: scratch, mountPath: /scratch }
      volumes:
        - { name: config, configMap: { name: config } }
        - { name: serving-cert, secret: { secretName: serving-cert } }
        - { name: scratch, emptyDir: {} }
