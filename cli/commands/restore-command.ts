import { askForConsent, hasConsent } from '../../core/faults/consent.js';
import { JOURNAL_NAMESPACE } from '../../core/faults/journal.js';
import { summarized } from '../../core/faults/summary.js';
import { awaitUndoRollouts } from '../../core/faults/undo-rollout.js';
import { KNOWN_OPERATORS } from '../../core/openshift/operators/overrides.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { InputError } from '../../core/base/errors.js';
import { formatDuration } from '../../core/base/durations.js';
import { count } from '../../core/base/text.js';
import { restoreCommand } from '../run/admission.js';
import { ClusterLock } from '../run/cluster-lock.js';
import { INTERRUPTED } from '../run/signals.js';
import { openTarget, type TargetOptions } from '../run/target.js';
import type { Terminal } from '../run/terminal.js';

const CLEANUP_FAILED = 4;

/** Undoes what a dead run left in the cluster's journal. It needs nothing from the machine on which that run died. */
export async function restore(
  options: TargetOptions & { confirm?: string | undefined; abandon?: boolean | undefined },
  terminal: Terminal,
  signal: AbortSignal,
): Promise<number> {
  const target = await openTarget(options, new Scrubber(), signal);
  const lock = new ClusterLock(target);
  try {
    if (!hasConsent(target.cluster, options.confirm)) throw new InputError(askForConsent(target.cluster, 'change'));
    if (!(await lock.lease.hasNamespace(signal))) {
      terminal.say(`Nothing to restore on cluster ${target.cluster.name}.`);
      return 0;
    }
    await lock.lease.outwait(
      (ms) => terminal.log(`Waiting ${formatDuration(ms)} for the Lease of the earlier run to expire`),
      signal,
    );
    await lock.lease.acquire(signal);
    lock.markDirty();
    const undone = await lock.undoEach();
    const failed = undone.filter(({ outcome }) => outcome === 'failed');
    const isAbandoned = options.abandon && !signal.aborted && !failed.some(({ isUntried }) => isUntried);
    for (const { note } of summarized(undone.filter((each) => !failed.includes(each)))) terminal.log(note);
    for (const { note } of failed) terminal.log(isAbandoned ? `Abandoned: ${note}` : note);
    if (isAbandoned) lock.abandon();
    const leftOver = await lock.leave({ awaitRemoval: true });
    if (leftOver) terminal.say(leftOver);
    if (failed.length > 0 && !isAbandoned) {
      terminal.say(
        `The journal keeps what is listed above. To read it, run: oc get secrets,configmaps -n ${JOURNAL_NAMESPACE} -o yaml`,
      );
      terminal.say(`To try again, run: ${restoreCommand(target)}`);
      terminal.say('To give up what the cluster refuses, and lose its backups, add: --abandon');
      return CLEANUP_FAILED;
    }
    let told = '';
    const waiting = (title: string) => {
      if (title !== told) terminal.log(title);
      told = title;
    };
    const wait = { client: target.client, within: target.deadlines.operandRollout, signal, waiting };
    for (const { warning } of await awaitUndoRollouts(undone, KNOWN_OPERATORS, wait))
      if (warning) terminal.say(warning);
    const but = failed.length > 0 ? ` but for the ${count(failed.length, 'abandoned change')} above` : '';
    terminal.say(`Cluster ${target.cluster.name} is restored${but}, and the journal is empty.`);
    return signal.aborted ? INTERRUPTED : 0;
  } finally {
    await target.close();
  }
}
