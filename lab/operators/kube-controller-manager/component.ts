import { defineComponent } from '../../library-go/component.js';

export const CONTROLLER_MANAGER = defineComponent(
  'kube-controller-manager',
  'openshift-kube-controller-manager',
  'KubeControllerManager',
);
