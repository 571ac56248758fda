import { Stop } from '../base/verdict.js';
import { Damage } from '../checks/ledger/damage.js';
import { Opaque } from '../checks/ledger/opaque.js';
import type { Ref } from '../kube/resources.js';
import { waitToRecover } from './node-recovery.js';
import { repeatIfRegenerated, waitToHeal } from './healing.js';
import type { LiveDriver } from './live-driver.js';
import { describeOperators, noteExposures, waitToGoQuiet } from './quiet.js';
import { describeFailure } from '../checks/ledger/wording.js';
import type { Account } from '../checks/ledger/account.js';
import type { Operator } from '../openshift/operators/operator.js';

const isPending = (account: Account | undefined) => account?.standing().outcome === 'pending';

async function awaitHealing(driver: LiveDriver, ref: Ref): Promise<void> {
  const { state, operators, deadlines } = driver;
  const awaitRepair = (steadyFor: '0s' | 'relapse' = '0s') => {
    const damage = state.damageIn(ref);
    if (!damage) return Promise.resolve();
    const operator = operators.found.find(({ name, deployment }) => deployment && name === damage.fault.operator);
    // A pod's successor is made by Kubernetes, which no nudge would hurry.
    const nudged = isPending(damage) && ref.resource.kind !== 'Pod' ? operator : undefined;
    return driver.expectOwn({
      ...waitToHeal(driver, ref, nudged),
      within: `${damage.limit}ms`,
      // The deadline may be paused for as long as the cluster-version operator takes to start the operator again.
      overtime: `${deadlines.clusterVersionPass + deadlines.resync + 4 * deadlines.stillness}ms`,
      steadyFor,
      test() {
        const { outcome } = damage.standing();
        // The check ends the scenario at a failure, but nothing else would at a doubt.
        if (outcome === 'open') throw new Stop('inconclusive', describeFailure(damage, operators));
        const isDecided = outcome === 'pending' ? damage.healing === 'regenerated' : outcome !== 'failed';
        return { holds: isDecided, seen: damage.difference };
      },
    });
  };
  await awaitRepair();
  if (!isPending(state.damageIn(ref)) || state.lastWriteTo(ref)?.action?.irreversible) return;
  // A second controller may yet put the old value back.
  await awaitRepair('relapse');
  await repeatIfRegenerated(driver, ref, awaitRepair);
}

/** Waits for each damaged object that has not recovered yet. With `all`, one that has is shown as a step too. */
async function awaitDamage(driver: LiveDriver, all: boolean): Promise<void> {
  const { state } = driver;
  const isWanted = (ref: Ref) => {
    const damage = state.damageIn(ref);
    if (!damage || damage.isClosed) return false;
    const { outcome } = damage.standing();
    return outcome === 'pending' || outcome === 'open' || (all && outcome === 'resolved');
  };
  // A failure says more than a doubt, so what an operator owes comes first.
  const doubtfulLast = (ref: Ref) => Number(!state.damageIn(ref)?.fault.isOwed);
  for (const ref of state.disturbed().sort((a, b) => doubtfulLast(a) - doubtfulLast(b)))
    if (isWanted(ref)) await awaitHealing(driver, ref);
}

/** Waits for the symptoms of a node fault or an opaque one to end, and for an operator to stop reporting damage that was taken back. */
async function awaitSymptoms(driver: LiveDriver): Promise<void> {
  const { ledger } = driver.monitor.judge;
  if (ledger.nodeFaults.some(isPending)) await driver.expectOwn(waitToRecover(driver));
  const lasting = () => ledger.pending().find((account) => !(account instanceof Damage) || account.isClosed);
  if (!lasting()) return;
  await driver.expectOwn({
    subject: 'the symptoms of the faults',
    expected: 'to end',
    scopes: [],
    within: lasting() instanceof Damage ? 'turnDegraded' : 'podStart',
    // The ledger knows whether a node was hit, and so gets longer.
    overtime: lasting() instanceof Damage ? '0s' : 'nodeReady',
    test() {
      const failed = ledger.accounts.find((each) => each instanceof Opaque && each.standing().outcome === 'failed');
      if (failed) throw new Stop('failed', describeFailure(failed, driver.operators));
      const account = lasting();
      return { holds: !account, seen: account ? `${account.fault.object} ${account.standing().shown}` : 'they have' };
    },
  });
}

/** A script has no verb that makes an operator sync, so its quiet period does: an idle operator would hide a loop. */
async function nudgeThroughQuietPeriod(driver: LiveDriver, operators: Operator[]): Promise<void> {
  await driver.expectOwn(waitToGoQuiet(driver, operators, driver.ms('quiet')));
  for (const operator of operators)
    for (const ref of driver.state.disturbed()) noteExposures(driver, operator, ref, false);
  await driver.holdChecks(['no-hot-loop', 'no-panic'], 'is quiet');
}

/** One quiet period for all operators together. It begins when the last of them has settled, and anew if one stirs. */
async function keepQuietPeriod(driver: LiveDriver): Promise<void> {
  const { settling, waiter, monitor, deadlines } = driver;
  const giveUpAt = monitor.history.now() + deadlines.settle;
  const quietFor = () => driver.quietEndedAt - Math.max(settling.since, waiter.lastActivityAt);
  while (!monitor.judge.ledger.hasBeenQuiet || !settling.look().holds || quietFor() < deadlines.quiet) {
    if (monitor.history.now() > giveUpAt + deadlines.quiet)
      throw new Stop(
        'failed',
        `Expected ${describeOperators(settling.operators())} to stay settled through a quiet period, but a rollout kept beginning.`,
      );
    if (!settling.look().holds)
      await driver.expectOwn({
        subject: describeOperators(settling.operators()),
        expected: 'to settle',
        scopes: [],
        within: 'settle',
        test: () => settling.look(),
      });
    waiter.noteActivity(settling.since);
    await driver.holdChecks([]);
  }
}

/**
 * What follows the author's last step, whatever the source of the steps: each fault gets the rest of its time, and then
 * the operators have to stay quiet. Nothing here is an assertion of the author's, so nothing here resolves a stimulus.
 */
export async function closeAccounts(driver: LiveDriver): Promise<void> {
  const { script, isSweepCase } = driver.definition;
  const isScript = script !== undefined;
  const { history, judge } = driver.monitor;
  const { ledger } = judge;
  await driver.caughtUp();
  history.note({ stepsEnded: true });
  const isDone = isSweepCase && driver.hasGoneQuiet && ledger.hasBeenQuiet;
  if (isDone && ledger.accounts.every((account) => account.standing().outcome !== 'pending')) return;
  let isFirst = true;
  // A symptom or a relapse may begin in the quiet period, and then another has to follow.
  while (isFirst || ledger.pending().some(isWorthAwaiting)) {
    await awaitDamage(driver, isScript && isFirst);
    await awaitSymptoms(driver);
    const nudged = isScript ? driver.settling.operators().filter(({ deployment }) => deployment) : [];
    if (nudged.length > 0) await nudgeThroughQuietPeriod(driver, nudged);
    if (nudged.length === 0 || nudged.length < judge.involved.size) await keepQuietPeriod(driver);
    isFirst = false;
  }
}

/** New values that are left when the waits are over come from a fault that cannot be repeated, so no wait would help. */
function isWorthAwaiting(account: Account): boolean {
  return !(account instanceof Damage && account.healing === 'regenerated');
}
