import { InputError } from '../../base/errors.js';
import { count } from '../../base/text.js';
import { groupOf } from '../../kube/resources.js';
import type { OperatorDescription } from '../../openshift/operators/operator.js';
import type { UnpackedContent } from '../bytes/content.js';
import { BudgetError, type Budget } from '../limits.js';
import type { Consumer, Omissions } from '../recording/reader.js';
import type { Scrubber } from '../scrubber.js';
import { Collector } from './collector.js';
import { filesInFolder } from './files.js';
import { Gather } from './gather.js';
import { grouped, isSuperseded, isWithin } from './grouping.js';
import { isJudged, isJudgedLog, replay } from './replay.js';

/** A folder, or the content of one file. `name` is for messages. */
export interface DumpInput {
  name: string;
  content?: UnpackedContent | undefined;
  onDisk?: string | undefined;
}

async function collect({ name, content, onDisk }: DumpInput, collector: Collector, budget: Budget): Promise<void> {
  try {
    if (!content) await collector.readAll(filesInFolder(name, budget));
    else await collector.readSole({ path: '', name, archives: [], onDisk, open: () => content.chunks }, content);
  } catch (error) {
    if (!(error instanceof BudgetError)) throw error;
    collector.problems.push({ path: '', message: `${name}: ${error.message}.`, needed: true });
  }
}

/** By the nearest `timestamp` above it. An archive may be older than the folder that it lies in. */
function startOf(part: Gather, { timestamps }: Collector): number | undefined {
  return timestamps
    .filter(({ root, archives }) => isWithin(part.root, root) && archives.length === part.archives.length)
    .sort((a, b) => b.root.length - a.root.length)[0]?.at;
}

/** Hands `consumer` one history for each cluster in a dump, and for each time at which one was gathered. */
export async function readDump(
  input: DumpInput,
  consumer: Consumer,
  scrubber: Scrubber,
  descriptions: OperatorDescription[],
  budget: Budget,
): Promise<Omissions> {
  const moreGroups = descriptions.flatMap(({ config }) => (config && groupOf(config.apiVersion)) || []);
  const collector = new Collector(scrubber, budget, moreGroups);
  await collect(input, collector, budget);

  const isCurrent = ({ path }: { path: string }) => !isSuperseded(`${path}/`, collector.parts);
  const counts = ({ path, isLoose }: { path: string; isLoose?: boolean }) => !isLoose || !collector.isLeftOut(path);
  const parts = collector.parts.filter((part) => counts(part) && part.objects.size + part.logs.size > 0);
  const older = parts.filter((part) => part.layout === 'Insights archive' && !isCurrent(part)).length;
  const problems = collector.problems.filter(counts).filter(isCurrent);
  if (!collector.sawCluster) {
    const nothing = `${input.name} holds no Kubernetes objects. Give a must-gather, an Insights archive, a CI job's artifacts, YAML or JSON lists, or a recording.`;
    const causes = problems.map(({ message }) => message);
    throw new InputError([...causes, ...(problems.some(({ needed }) => needed) ? [] : [nothing])].join('\n'));
  }

  for (const part of parts) part.startedAt = startOf(part, collector);
  const gathers = grouped(parts.filter(isCurrent));
  if (gathers.length === 0) gathers.push(new Gather('lists', '', '', []));
  const replayed = gathers.map((gather) => replay(gather, descriptions, consumer));
  const ofConcern = problems.filter(({ namespace, log }) =>
    replayed.some(({ index }) => (log ? isJudgedLog(log, index) : isJudged(namespace, index))),
  );
  return {
    unreadable: ofConcern.filter(({ needed }) => needed).map(({ message }) => message),
    skipped: [
      ...ofConcern.filter(({ needed }) => !needed).map(({ message }) => message),
      ...replayed.flatMap(({ strayPanics }) =>
        strayPanics.map(
          (file) => `${file}: a log with a panic, but of no pod in the dump. To judge it, give it by itself.`,
        ),
      ),
      ...(older > 0
        ? [`${count(older, 'older Insights archive')} in insights-data, since the must-gather is newer.`]
        : []),
    ],
  };
}
