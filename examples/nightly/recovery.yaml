scenarios: [steps]
knownFailures:
  - id: recycler-config
    release: '4.20'
    reason: OCPBUGS-00000, the operator does not recreate it
