# title: the recycler's ConfigMap comes back
oc delete configmap recycler-config -n openshift-kube-controller-manager
