# The objects go in the namespace leaks. No output may hold any of the secrets.
objects:
  - apiVersion: v1
    kind: Secret
    metadata: { name: pull }
    stringData: { config.json: '{"auths":{"mirror.example.test":{"auth":"cm9ib3Q6Q0FOQVJZLXJlZ2lzdHJ5"}}}' }
  - apiVersion: v1
    kind: Secret
    metadata: { name: cloud }
    stringData: { credentials: '[default]

          aws_secret_access_key = CANARY-cloud

          ' }
secrets: [CANARY-typed, cm9ib3Q6Q0FOQVJZLXJlZ2lzdHJ5, CANARY-cloud]
