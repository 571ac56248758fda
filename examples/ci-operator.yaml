# A test for the `tests` list of a ci-operator configuration. The image `ocp-recovery` is yours to build: Node.js, with
# this package installed globally.
as: e2e-aws-recovery
cron: '@daily'
# The install, the step below, its restore and the teardown. A job gets 4 hours unless it asks.
timeout: 8h0m0s
steps:
  cluster_profile: aws
  pre:
    - chain: ipi-aws-pre
  test:
    - as: ocp-recovery
      from: ocp-recovery
      cli: latest
      # Every scenario together is expected to take under 3 hours, and a fresh cluster may need half an hour to settle.
      timeout: 6h15m0s
      # Undo and the reports fit in the default 15 s. This leaves room for a slow API server.
      grace_period: 1m0s
      resources:
        requests: { cpu: 500m, memory: 512Mi }
      commands: |
        if [ -f "${SHARED_DIR}/proxy-conf.sh" ]; then . "${SHARED_DIR}/proxy-conf.sh"; fi
        cluster=$(oc get infrastructure cluster -o 'jsonpath={.status.infrastructureName}')
        # Without exec, the shell would get Prow's signals and pass none on.
        exec ocp-recovery run --confirm "${cluster}" --irreversible
  post:
    - as: ocp-recovery-restore
      from: ocp-recovery
      cli: latest
      best_effort: true
      timeout: 20m0s
      resources:
        requests: { cpu: 100m, memory: 256Mi }
      commands: |
        if [ -f "${SHARED_DIR}/proxy-conf.sh" ]; then . "${SHARED_DIR}/proxy-conf.sh"; fi
        cluster=$(oc get infrastructure cluster -o 'jsonpath={.status.infrastructureName}')
        exec ocp-recovery restore --confirm "${cluster}"
    - chain: ipi-aws-post
  # A failed restore on a cluster that is about to go need not fail the job.
  allow_best_effort_post_steps: true
