import { secrets } from '../../../../core/kube/resources.js';
import { mention } from '../../../library-go/apply.js';
import type { Controller } from '../../../library-go/controller.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { CONTROLLER_MANAGER } from '../component.js';
import { SIGNER } from '../stand-in.js';

const UPDATED = `Updated ${mention(SIGNER)} because it changed`;
/** Where the count froze on the real operator. */
const LAST_COUNT = 24;

function rewritingSigner(targetConfig: Controller): Controller {
  return {
    ...targetConfig,
    start: ({ events }) => events.exhaust('SecretUpdated', UPDATED, LAST_COUNT),
    async sync(context) {
      const { cluster, events } = context;
      const existed = cluster.get(SIGNER) !== undefined;
      await targetConfig.sync(context);
      const signer = cluster.get(SIGNER);
      if (!existed || !signer) return;
      // The server sees no change, so the resourceVersion stays and no watch hears of it.
      await cluster.replace(secrets, signer);
      events.record('SecretUpdated', UPDATED);
    },
  };
}

/** csr-signer is rewritten unchanged on each sync, and the Events are already used up. */
export const fault: LabFault = {
  operator: CONTROLLER_MANAGER.name,
  controllers: (healthy) => [rewritingSigner(healthy('TargetConfigController'))],
};
