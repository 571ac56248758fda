import { pause } from '../../../../core/base/pause.js';
import { condition, isTrue } from '../../../api/values.js';
import type { Controller } from '../../../library-go/controller.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { ContainerExit, type Program } from '../../../node/container.js';
import { OPENSHIFT_APISERVER } from '../component.js';
import { GENERATION } from '../stand-in.js';

/** Two to four times for each start, on a real cluster. */
const EXITS = 4;
const BLIP = 1000;

/** The sidecar cannot start before the server beside it has. The lab's first pods are spared. */
function exitingAtFirst(healthy: Program): Program {
  const exits = new Map<string | undefined, number>();
  return (run) => {
    const { uid, annotations } = run.pod.metadata;
    const count = exits.get(uid) ?? 0;
    if (count >= EXITS || annotations?.[GENERATION] === '1') return healthy(run);
    exits.set(uid, count + 1);
    run.log.klog('F', 'cmd.go:182', 'error initializing delegating authentication: connection refused');
    return Promise.reject(new ContainerExit(255));
  };
}

/** The aggregated APIs fail their check for a moment in each rollout. */
function blipController(): Controller {
  let blippedFor = 1;
  return {
    name: 'APIServiceController',
    conditionless: true,
    async sync({ status, signal }) {
      if (status.generation === blippedFor || !isTrue({ status: status.current }, 'APIServerDeploymentProgressing'))
        return;
      blippedFor = status.generation;
      await status.setConditions(
        condition(
          'APIServicesAvailable',
          false,
          'Error',
          '"route.openshift.io.v1" is not ready: an attempt failed with statusCode = 503',
        ),
      );
      await pause(BLIP, signal);
      await status.setConditions(condition('APIServicesAvailable', true));
    },
  };
}

/** No bug, but a real cluster's rollouts of openshift-apiserver: slow, and with symptoms that pass. No scenario may fail. */
export const fault: LabFault = {
  operator: OPENSHIFT_APISERVER.name,
  controllers: () => [blipController()],
  operand: { container: `${OPENSHIFT_APISERVER.name}-check-endpoints`, program: exitingAtFirst },
};
