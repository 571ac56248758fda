# title: encryption is first enabled, and completes, while the operator logs at Debug
# bugs: RHBA-2020:0062
# irreversible: The cluster stays encrypted. Turning that off does not bring back the never-encrypted state.
# limit: encryptionScenario
#
# The report uses `oc edit` for both steps, and then has a person watch the pods restart.
oc patch kubeapiserver cluster --type=merge -p '{"spec": {"operatorLogLevel": "Debug"}}'
oc patch apiserver cluster --type=merge -p '{"spec": {"encryption": {"type": "aescbc"}}}'
