apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: notices.herald.example.com }
spec:
  group: herald.example.com
  scope: Namespaced
  names: { kind: Notice, plural: notices }
  versions:
    - name: v1alpha1
      served: yes
      storage: no
      schema: &open { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - { name: v1, served: yes, storage: yes, schema: *open }
