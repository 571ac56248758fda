import { exitCodeOf } from '../../core/base/verdict.js';
import { shortest, type Terminal } from '../run/terminal.js';
import { findRuns } from '../../core/report/trend/runs.js';
import {
  describeFailure,
  describeMissing,
  describeSlowed,
  describeStopped,
  nameOf,
  tallyOfTrend,
  TREND_NAMES,
  trendOf,
} from '../../core/report/trend/trend.js';
import { writeTrend } from '../../core/report/trend/write.js';

export async function trend(dirs: string[], out: string, terminal: Terminal): Promise<number> {
  const { runs, skipped } = await findRuns(dirs);
  const found = trendOf(runs, skipped);
  const say = (label: string, text: string) => terminal.say(`${label.padEnd(14)} ${text}`);
  for (const { path, reason } of skipped) say('skipped', `${path}: ${reason}`);
  for (const variant of found.stopped) say('not running', describeStopped(variant));
  for (const series of found.missing) say('missing', describeMissing(series));
  for (const series of found.flaky) say('flaky', nameOf(series));
  for (const failure of found.oldFailures) say('still failing', describeFailure(failure));
  for (const slowdown of found.slowdowns) say('slowed', describeSlowed(slowdown));
  for (const failure of found.newFailures) say('newly failing', describeFailure(failure));
  terminal.say('');
  say(
    TREND_NAMES[found.verdict].toUpperCase(),
    (found.verdict !== 'inconclusive' && tallyOfTrend(found)) || found.reason,
  );
  const files = await writeTrend(found, out);
  terminal.say(`Reports: ${files.map((file) => shortest(file)).join(', ')}`);
  return exitCodeOf(found.verdict);
}
