# title: a new log level reaches the controller manager's pod definition
oc patch kubecontrollermanager cluster --type=merge -p '{"spec":{"logLevel":"Debug"}}'
eventually 'oc get configmap kube-controller-manager-pod -n openshift-kube-controller-manager -o yaml | grep -qE "v=4|level=Debug"'
