import { CHECKS } from '../../core/checks/all.js';
import { Judge } from '../../core/checks/judge.js';
import type { Header } from '../../core/history/entries.js';
import type { Overview } from '../../core/history/overview.js';
import { readPath } from '../../core/history/read-path.js';
import type { FileFinder, Omissions } from '../../core/history/recording/reader.js';
import type { Scrubber } from '../../core/history/scrubber.js';
import type { TargetOptions } from '../run/target.js';
import type { Judged } from '../../core/report/check/results.js';
import { judgedBy } from './check-judged.js';

function overviewOf({ overview, scenario, startedAt }: Header): Overview {
  return overview ?? { layout: scenario ? `recording of ${scenario.id}` : 'recording', path: '', time: startedAt };
}

/** Judges a recording, or each cluster in a dump. */
export async function judgePath(
  path: string,
  { deadlines, operators }: Partial<Pick<TargetOptions, 'deadlines' | 'operators'>>,
  scrubber: Scrubber,
): Promise<Omissions & { judged: Judged[] }> {
  const judges: { judge: Judge; overview: Overview; findFile: FileFinder | undefined }[] = [];
  const omissions = await readPath(
    path,
    (header, findFile) => {
      const judge = new Judge({ ...header, deadlines: { ...header.deadlines, ...deadlines } }, CHECKS);
      judges.push({ judge, overview: overviewOf(header), findFile });
      return (entry) => judge.observe(entry);
    },
    scrubber,
    operators,
  );
  return {
    ...omissions,
    judged: judges.map(({ judge, overview, findFile }) => judgedBy(judge, overview, scrubber, { findFile })),
  };
}
