import { POLL } from './monitor.js';
import { pause } from '../base/pause.js';
import type { Activity } from './activity.js';
import { callFaultProxy } from './fault-protocol.js';

/**
 * Keeps `activity` told whether a lab's operator has finished its work, until `signal` aborts. The lab is asked once after
 * each change, and a question is dropped as soon as a later change makes it out of date.
 */
export async function followQueues(
  socket: string,
  operator: string,
  activity: Activity,
  signal: AbortSignal,
): Promise<void> {
  let asked = activity.changeCount;
  let question = new AbortController();
  activity.noteQueues(operator, 'unknown', asked);
  for (; !signal.aborted; await pause(POLL, signal)) {
    const { changeCount } = activity;
    if (changeCount === asked) continue;
    asked = changeCount;
    question.abort();
    question = new AbortController();
    const { signal: dropped } = question;
    callFaultProxy(socket, operator, { do: 'await queues' }, dropped).then(
      ({ queues = 'unknown' }) => activity.noteQueues(operator, queues, changeCount),
      () => dropped.aborted || activity.noteQueues(operator, 'unknown', changeCount),
    );
  }
  question.abort();
}
