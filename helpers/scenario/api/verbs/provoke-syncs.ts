import type { OperatorHandle } from '../places.js';
import type { OnCluster } from '../subject.js';
import { create } from './create.js';
import { patch } from './patch.js';

/** Three times the updates that make a hot loop, so that even a slow operator shows one. */
const NUDGE_PAIRS = 6;

/** Makes an operator sync a dozen times, by touching a ConfigMap of our own in its operand's namespace. */
export async function provokeSyncs(this: OnCluster, operator: OperatorHandle): Promise<void> {
  const probe = operator.configMap('ocp-recovery-probe');
  const departure = 'An idle operator of today hardly syncs, so a loop of one write per sync would stay hidden.';
  const title = `Create a ConfigMap to nudge the ${operator.name} operator with`;
  await create.call(this, probe, {}, { title, departure });
  const nudgeTwice = async () => {
    await patch.call(this, probe, { data: { nudge: 'tick' } });
    await patch.call(this, probe, { data: { nudge: 'tock' } });
  };
  await this.driver.repeat(nudgeTwice, {
    times: NUDGE_PAIRS,
    every: 'syncInterval',
    title: `Provoke ${NUDGE_PAIRS * 2} syncs of the ${operator.name} operator`,
    departure,
  });
}
