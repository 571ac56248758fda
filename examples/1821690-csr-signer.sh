# title: csr-signer comes back and is then left alone
# bugs: 1821690, 1821689
#
# The report has a person read the operator's log in a second terminal. The no-hot-loop check does that.
oc delete secrets csr-signer -n openshift-kube-controller-manager
