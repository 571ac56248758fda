import { askForConsent, hasConsent } from '../disrupt/consent.js';
import { JOURNAL_NAMESPACE } from '../disrupt/journal.js';
import { summarized } from '../disrupt/summary.js';
import { awaitUndoRollouts } from '../disrupt/undo-rollout.js';
import { KNOWN_OPERATORS } from '../openshift/operators/overrides.js';
import { Scrubber } from '../history/scrubber.js';
import { InputError } from '../base/errors.js';
import { formatDuration } from '../base/durations.js';
import { count } from '../base/text.js';
import { restoreCommand } from '../owner/admission.js';
import { ClusterLock } from '../owner/cluster-lock.js';
import { INTERRUPTED } from '../owner/signals.js';
import { openTarget, type TargetOptions } from '../owner/target.js';
import type { Terminal } from '../owner/terminal.js';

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
    const leftOver = await lock.leave(true);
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
      if (title !== told) terminal.log((told = title));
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
