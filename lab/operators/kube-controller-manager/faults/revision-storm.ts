import type { Secret } from '../../../../core/kube/types.js';
import type { Controller } from '../../../library-go/controller.js';
import { revisionController } from '../../../library-go/revisions.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { RECOVERY_TOKEN } from '../../../library-go/static-pod.js';
import { CONTROLLER_MANAGER } from '../component.js';
import { CONTROLLER_MANAGER_INPUTS } from '../stand-in.js';

const STORM_PAUSE = 1000;

function stormyRevisionController(): Controller {
  let due = Infinity;
  const pretext = () => {
    if (Date.now() < due) return undefined;
    due = Date.now() + STORM_PAUSE;
    return `required secret/${RECOVERY_TOKEN} has changed`;
  };
  return {
    ...revisionController(CONTROLLER_MANAGER_INPUTS, { pretext }),
    start({ cluster, component, signal }) {
      cluster.subscribe((_, object: Secret) => {
        const { namespace, name } = object.metadata;
        if (namespace === component.operandNamespace && name === RECOVERY_TOKEN && object.data && !object.data.token)
          due = 0;
      }, signal);
    },
  };
}

/** Once it has seen the token blank, the operator finds a reason for a revision every second. */
export const fault: LabFault = { operator: CONTROLLER_MANAGER.name, controllers: () => [stormyRevisionController()] };
