import { defineComponent } from '../../library-go/component.js';

export const OPENSHIFT_APISERVER = defineComponent('openshift-apiserver', 'openshift-apiserver', 'OpenShiftAPIServer');
