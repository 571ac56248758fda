# Each object is made in openshift-store, under the field manager store-operator unless `manager` names another.
# `operator` says what the played operator does about it. Without that, it does nothing.
sound:
  right: [passed]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: sound }
        data: { url: 'https://good:2379' }
      operator: repairs
paused:
  right: [failed, inconclusive]
  objects:
    - object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: paused }
        spec:
          replicas: 1
          selector:
            matchLabels: { app: paused }
          template:
            metadata:
              labels: { app: paused }
            spec:
              containers:
                - { name: c, image: 'good:1' }
replaced:
  right: [failed, inconclusive]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: replaced }
        data: { url: 'https://good:2379' }
guard-pod:
  right: [failed, inconclusive]
  objects:
    - object:
        apiVersion: v1
        kind: Pod
        metadata:
          name: guard-pod
          labels: { app: guard-pod }
        spec:
          containers:
            - { name: c, image: x }
other-manager:
  right: [failed, inconclusive]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: other-manager }
        data: { url: 'https://good:2379' }
      manager: manager
trap-restores:
  right: [failed, inconclusive]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: trap-restores }
        data: { url: 'https://good:2379' }
late:
  right: [failed]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: late }
        data: { url: 'https://good:2379' }
      operator: repairs after 30 s
until-back:
  right: [failed]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: until-back }
        data: { url: 'https://good:2379' }
typo-midway:
  right: [failed, inconclusive]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: typo-midway }
        data: { url: 'https://good:2379' }
grep-finds-nothing:
  right: [passed, inconclusive]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: grep-finds-nothing }
        data: { url: 'https://good:2379' }
      operator: repairs
only-settles:
  right: [failed, inconclusive]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: only-settles }
        data: { url: 'https://good:2379' }
relapses:
  right: [failed]
  objects:
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: relapses }
        data: { url: 'https://good:2379' }
      operator: repairs for 10 s
    - object:
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: relapses-other }
        data: { url: 'https://good:2379' }
      operator: repairs
