# title: csr-signer comes back and is then left alone
# bugs: 1821690
oc delete secret csr-signer -n openshift-kube-controller-manager
