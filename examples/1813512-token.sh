# title: no revision gets an empty copy of the recovery token while it is being blanked
# bugs: 1813512, 1819256
# allow-conditions: RevisionControllerDegraded, TargetConfigControllerDegraded
#
# The report has a person look for empty copies in a second terminal. The token-copies-filled check sees every version
# of every copy. That person had switched to the namespace beforehand.
for i in {1..100} ; do oc patch secret localhost-recovery-client-token -n openshift-kube-controller-manager --type='json' -p='[{"op": "replace", "path": "/data/token", "value": ""}]'; done
