# title: the openshift-apiserver operator returns after its namespace is emptied
# bugs: 1825036
oc delete --all secrets -n openshift-apiserver-operator
oc delete --all cm -n openshift-apiserver-operator
oc delete --all pods -n openshift-apiserver-operator
