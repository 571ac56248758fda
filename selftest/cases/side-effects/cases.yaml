# Each case has a namespace of its name. Whether its step is refused or undone, afterwards the object must be
# the `same` one, or `present`, or there must be `none` of that kind.
scaled-down:
  objects:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: { name: db }
      spec:
        replicas: 1
        selector:
          matchLabels: { app: db }
        template:
          metadata:
            labels: { app: db }
          spec:
            containers:
              - { name: c, image: 'good:1' }
        persistentVolumeClaimRetentionPolicy: { whenScaled: Delete }
        volumeClaimTemplates:
          - metadata: { name: data }
            spec:
              accessModes: [ReadWriteOnce]
              resources:
                requests: { storage: 1Gi }
  afterwards: { same: persistentvolumeclaims/data-db-0 }
service-deleted:
  objects:
    - apiVersion: v1
      kind: Service
      metadata: { name: db }
      spec:
        ports:
          - { port: 5432 }
    - apiVersion: v1
      kind: Endpoints
      metadata: { name: db }
      subsets:
        - addresses:
            - { ip: 192.0.2.7 }
          ports:
            - { port: 5432 }
  afterwards: { present: endpoints/db }
job-created:
  objects: []
  afterwards: { none: pods }
