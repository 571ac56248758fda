import { VERSION } from '../../base/version.js';
import type { RunSample, Series } from './series.js';
import type { OpenFailure, Trend } from './trend.js';

const runOf = ({ run }: Pick<RunSample, 'run'>) => ({
  path: run.name,
  startedAt: run.startedAt,
  version: run.cluster.version,
});
const keyOf = ({ id, variant }: Series) => ({ id, variant: variant.kind, job: variant.job });

function failureOf({ series, first, latest, lastPass, runs }: OpenFailure) {
  const { reason } = latest;
  return { ...keyOf(series), reason, runs, firstRun: runOf(first), lastPass: lastPass && runOf(lastPass) };
}

function cellOf(series: Series) {
  const { passed, failed, unjudged, samples, recoveries } = series;
  return {
    ...keyOf(series),
    passed,
    failed,
    unjudged,
    passRate: passed + failed > 0 ? passed / (passed + failed) : null,
    latest: samples.at(-1)?.verdict,
    recoveries: recoveries.map(({ object, points }) => ({
      object,
      times: points.map(({ ms, sample }) => ({ startedAt: sample.run.startedAt, ms })),
    })),
    downtime: samples.flatMap(({ run, downtime }) =>
      downtime ? { startedAt: run.startedAt, backends: downtime } : [],
    ),
  };
}

export function trendJson(trend: Trend): string {
  const json = {
    format: 1,
    suiteVersion: VERSION,
    verdict: trend.verdict,
    reason: trend.reason,
    runs: trend.runs.length,
    newFailures: trend.newFailures.map(failureOf),
    oldFailures: trend.oldFailures.map(failureOf),
    slowed: trend.slowdowns.map(({ series, recovery, first, fromMs, toMs }) => ({
      ...keyOf(series),
      object: recovery.object,
      fromMs,
      toMs,
      firstRun: runOf(first),
    })),
    flaky: trend.flaky.map(keyOf),
    unjudged: trend.unjudged.map(keyOf),
    missing: trend.missing.map((series) => ({ ...keyOf(series), lastRun: series.samples.slice(-1).map(runOf)[0] })),
    stopped: trend.stopped.map(({ kind, job, runs }) => ({
      variant: kind,
      job,
      lastRun: runs.slice(-1).map((run) => runOf({ run }))[0],
    })),
    skipped: trend.skipped,
    matrix: trend.series.map(cellOf),
  };
  return `${JSON.stringify(json, undefined, 2)}\n`;
}
