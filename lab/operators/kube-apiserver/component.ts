import { defineComponent } from '../../library-go/component.js';

export const KUBE_APISERVER = defineComponent('kube-apiserver', 'openshift-kube-apiserver', 'KubeAPIServer');
