import { Disruptor } from '../../dist/core/faults/disruptor.js';
import { OURS } from '../../dist/core/faults/journal.js';
import { undoJournal } from '../../dist/core/faults/undo.js';
import { History } from '../../dist/core/history/live/history.js';
import { Scrubber } from '../../dist/core/history/scrubber.js';
import { namespaces, secrets } from '../../dist/core/kube/resources.js';
import { JOURNAL, JOURNAL_HOME, soon } from './test-lab.js';

/** Makes the journal's namespace as a run would, once that of the last run has gone. */
export function openJournal({ client }) {
  return soon(async () => {
    const found = await client.get(JOURNAL_HOME);
    if (!found || found.metadata.deletionTimestamp)
      await client.create(namespaces, { metadata: { name: JOURNAL, labels: OURS } });
  });
}

export async function journalOf({ client }) {
  return (await client.list({ resource: secrets, namespace: JOURNAL })).items.map(({ metadata }) => metadata.name);
}

/** A scenario's writer without a scenario, for the many cases that would each take a run. */
export function disruptorOn({ client }, mayWrite = () => Promise.resolve()) {
  const history = new History(new Scrubber(), 0);
  const writes = [];
  history.listen((entry) => entry.write && writes.push(`${entry.write.verb} ${entry.write.name}`));
  return { disruptor: new Disruptor(client, history, { run: 'test-run', isLab: false, mayWrite }), writes, history };
}

export function cleanUp({ client }, before) {
  return undoJournal({ client, scrubber: new Scrubber(), options: { before }, deadline: 300 });
}
