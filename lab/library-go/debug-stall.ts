import { secret } from '../api/resources.js';
import type { Controller } from './controller.js';
import { ENCRYPTION_CONFIG } from './encryption.js';
import { logLevel } from './log-level.js';

const PANIC = 'Observed a panic: "invalid memory address or nil pointer dereference"';

/**
 * The bug of 2019. From Debug up, the revision controller logs how the encryption config differs from its last copy,
 * and panics when there is none yet. The panic is swallowed, and shows only in the log, three times.
 */
export function stallingUnderDebug(revisions: Controller): Controller {
  let panics = 0;
  return {
    ...revisions,
    async sync(context) {
      const { cluster, component, status, log } = context;
      const exists = (name: string) => cluster.get(secret(component.operandNamespace, name)) !== undefined;
      const first = exists(ENCRYPTION_CONFIG) && !exists(`${ENCRYPTION_CONFIG}-${status.latestRevision}`);
      if (!first || logLevel(status) === 'Normal') await revisions.sync(context);
      else if (panics++ < 3) log.klog('E', 'runtime.go:78', PANIC);
    },
  };
}
