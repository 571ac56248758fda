import { askForConsent, hasConsent } from '../disrupt/consent.js';
import { Scrubber } from '../history/scrubber.js';
import { InputError } from '../base/errors.js';
import { formatDuration } from '../base/durations.js';
import { ClusterLock } from '../owner/cluster-lock.js';
import { INTERRUPTED } from '../owner/signals.js';
import { openTarget, type TargetOptions } from '../owner/target.js';
import type { Terminal } from '../owner/terminal.js';

const CLEANUP_FAILED = 4;

/** Undoes what a dead run left in the cluster's journal. It needs nothing from the machine on which that run died. */
export async function restore(
  options: TargetOptions & { confirm?: string | undefined },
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
    const undone = await lock.undo();
    for (const { note } of undone) terminal.log(note);
    const leftOver = await lock.leave(true);
    if (leftOver) terminal.say(leftOver);
    if (undone.some(({ outcome }) => outcome === 'failed')) return CLEANUP_FAILED;
    terminal.say(`Cluster ${target.cluster.name} is restored, and the journal is empty.`);
    return signal.aborted ? INTERRUPTED : 0;
  } finally {
    await target.close();
  }
}
