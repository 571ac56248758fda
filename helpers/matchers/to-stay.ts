import { describeRef } from '../../core/kube/resources.js';
import type { OnObject } from '../subject.js';

/**
 * Says that what the scenario does to this object is meant to stay, and so is no damage that anyone has to repair. The
 * scenario fails if someone takes the change back before its end. That alone proves nothing, so assert a reaction too.
 *
 * @example
 * const monitoring = cluster.operator('monitoring');
 * const settings = monitoring.secret('alertmanager-main');
 * await disrupt.edit(settings, '/data/alertmanager.yaml', (old) => old.replace('12h', '6h'));
 * await expect(settings).toStay();
 * await expect(monitoring.pods).toLog('Completed loading of configuration file');
 */
export async function toStay(this: OnObject): Promise<void> {
  const { only: ref } = await this.watched();
  const object = describeRef(ref);
  this.driver.note({ intended: { object, mustStay: true } });
  await this.driver.wait({
    subject: object,
    expected: 'to stay as the scenario leaves it',
    scopes: [ref],
    only: ref,
    within: '0s',
    proves: 'nothing',
    test({ repairOf }) {
      const isReverted = repairOf(ref)?.drift?.isReverted === true;
      return { holds: !isReverted, seen: isReverted ? 'someone has changed it back' : 'it is watched until the end' };
    },
  });
}
