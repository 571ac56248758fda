[qa@bastion ~]$ oc delete configmap recycler-config -n openshift-kube-controller-manager
configmap "recycler-config" deleted
[qa@bastion ~]$ oc get configmap recycler-config -n openshift-kube-controller-manager -w
NAME              DATA   AGE
recycler-config   1      2s
^C
