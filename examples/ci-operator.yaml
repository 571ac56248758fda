# A whole ci-operator configuration, for your fork of this repository. In openshift/release, save it as
# ci-operator/config/ORG/ocp-recovery/ORG-ocp-recovery-main__release-4.20.yaml, and run `make update`.
# Each release needs a file of its own, since Sippy takes the release from the job's name.
build_root:
  image_stream_tag: { namespace: openshift, name: release, tag: rhel-9-release-golang-1.24-openshift-4.20 }
images:
  items:
    - dockerfile_path: Containerfile
      to: ocp-recovery
releases:
  latest:
    candidate: { product: ocp, stream: nightly, version: '4.20' }
resources:
  '*':
    requests: { cpu: 100m, memory: 200Mi }
tests:
  # Sippy classifies only the jobs whose names it knows: those with "-lp-chaos-", or those of an organisation that
  # begins with "openshift". It hides a job with "-disruptive" in its name, unless "-longrunning" follows.
  - as: lp-chaos-e2e-aws-recovery
    cron: '@daily'
    # The install, the step below, its restore and the teardown. A job gets 4 hours unless it asks.
    timeout: 8h0m0s
    steps:
      cluster_profile: openshift-org-aws
      pre:
        - chain: ipi-aws-pre
      test:
        - as: ocp-recovery
          from: ocp-recovery
          cli: latest
          # Half as much again as the expected time of `run --irreversible --dry-run`, and time for a fresh cluster to settle.
          timeout: 6h15m0s
          # Undo and the reports fit in the default 15 s. This leaves room for a slow API server.
          grace_period: 1m0s
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          commands: |
            if [ -f "${SHARED_DIR}/proxy-conf.sh" ]; then . "${SHARED_DIR}/proxy-conf.sh"; fi
            cluster=$(oc get infrastructure cluster -o 'jsonpath={.status.infrastructureName}')
            # Sippy imports a JUnit suite only if it knows the name, or the name has a prefix such as this one.
            echo 'junit: { suite: lp-chaos--ocp-recovery }' > "${HOME}/recovery.yaml"
            # Your team's scripts go into the folder steps/ of your fork, and run together with the built-in scenarios.
            if [ -d /opt/ocp-recovery/steps ]; then echo 'scenarios: [/opt/ocp-recovery/steps]' >> "${HOME}/recovery.yaml"; fi
            # Without exec, the shell would get Prow's signals and pass none on.
            exec ocp-recovery run --confirm "${cluster}" --irreversible --keep-going --config "${HOME}/recovery.yaml"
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
zz_generated_metadata: { org: ORG, repo: ocp-recovery, branch: main, variant: release-4.20 }
