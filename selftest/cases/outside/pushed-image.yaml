# An ImageStream keeps its pushed images in its status, which the server empties on creation and nobody fills again.
# The lab has no such kind, so a definition plays it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: imagestreams.image.openshift.io }
spec:
  group: image.openshift.io
  scope: Namespaced
  names: { kind: ImageStream, plural: imagestreams }
  versions:
    - {
        name: v1,
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } },
      }
---
apiVersion: image.openshift.io/v1
kind: ImageStream
metadata: { name: app, namespace: here }
spec: {}
status: { tags: [{ tag: latest, items: [{ image: 'sha256:aaaa', generation: 1 }] }] }
