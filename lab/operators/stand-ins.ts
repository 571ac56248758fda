import type { StandIn } from '../library-go/stand-in.js';
import { clusterVersionStandIn } from './cluster-version/stand-in.js';
import { kubeApiServerStandIn } from './kube-apiserver/stand-in.js';
import { controllerManagerStandIn } from './kube-controller-manager/stand-in.js';
import { networkStandIn } from './network/stand-in.js';
import { openShiftApiServerStandIn } from './openshift-apiserver/stand-in.js';

export const STAND_INS: StandIn[] = [
  controllerManagerStandIn,
  kubeApiServerStandIn,
  openShiftApiServerStandIn,
  clusterVersionStandIn,
  networkStandIn,
];
