import { Stop } from '../base/verdict.js';
import { describeAccount, describeFailure } from '../checks/ledger/wording.js';
import type { Driver, Wait } from './driver.js';

/** Waits until each node fault so far is resolved. The ledger keeps the deadlines, so that a recording has the same verdict. */
export function waitToRecover({ operators }: Driver): Wait {
  return {
    subject: 'the cluster',
    expected: 'to recover from the node fault',
    scopes: [],
    within: 'nodeReady',
    overtime: 'scenario',
    proves: 'reaction',
    test({ nodeFaults }) {
      const unresolved = nodeFaults.find((account) => account.standing().outcome !== 'resolved');
      if (!unresolved) return { holds: true, seen: 'all that it stopped is back, and no symptom is left' };
      const { outcome } = unresolved.standing();
      if (outcome === 'pending') return { holds: false, seen: describeAccount(unresolved).replace(/\.$/, '') };
      throw new Stop(outcome === 'failed' ? 'failed' : 'inconclusive', describeFailure(unresolved, operators));
    },
    doubt: ({ nodeFaults }) => (nodeFaults.length === 0 ? 'The scenario has made no node fault.' : undefined),
  };
}
