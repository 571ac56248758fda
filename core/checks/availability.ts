import type { Decision } from '../base/verdict.js';
import type { AvailabilityLimit, Entry, Sample } from '../history/entries.js';
import { BACKENDS, splitSamplerName } from '../openshift/backends.js';
import { describeDowntime, type Downtime, type DowntimeFigures, type Outage } from '../openshift/downtime.js';
import { atLine } from './ledger/wording.js';

/** The outages that are listed for each backend. The seconds count all of them. */
const MOST_OUTAGES = 100;

interface Tally {
  outages: Outage[];
  downMs: number;
  /** Time in which our own machine kept us from asking. */
  unknownMs: number;
  slowestMs: number;
  latest: Sample;
}

const isDown = ({ error, isOurs }: Sample) => error !== undefined && !isOurs;
const placeOf = (sampler: string) => BACKENDS.findIndex(({ name }) => name === splitSamplerName(sampler).backend);

/**
 * Works out from a history's samples how long each backend was down, by origin's rule: an outage runs from the start of
 * the first failed request to the start of the next good one.
 */
export class Availability {
  private readonly tallies = new Map<string, Tally>();
  private readonly limits: AvailabilityLimit[] = [];
  /** origin's allowance for this cluster, in seconds. */
  private allowance = Infinity;
  private now = 0;

  observe(entry: Entry): void {
    this.now = entry.t;
    if ('sample' in entry) this.observeSample(entry.sample);
    else if ('sampling' in entry) this.allowance = entry.sampling.allowance;
    else if ('availabilityLimit' in entry) this.limits.push(entry.availabilityLimit);
  }

  /** Empty if no backend was measured. */
  figures(): DowntimeFigures {
    const tallies = this.talliesOf();
    const [slowest] = tallies.toSorted(([, a], [, b]) => b.slowestMs - a.slowestMs);
    if (!slowest) return {};
    const outages = tallies.flatMap(([, tally]) => tally.outages);
    return {
      downtime: this.downtime(),
      outages: outages.map((outage) => ({ ...outage, to: Math.min(outage.to, this.now) })),
      slowestRequest: { backend: slowest[0], ms: slowest[1].slowestMs },
    };
  }

  /** The backends that have been down for longer than the limit allows. */
  beyond({ seconds, backends }: AvailabilityLimit): Downtime[] {
    return this.downtime(backends).filter((downtime) => downtime.seconds > seconds);
  }

  /** Whether the latest request to any of these backends has failed. */
  isDown(backends?: string[]): boolean {
    return this.talliesOf(backends).some(([, { latest }]) => isDown(latest));
  }

  /** Why a limit that the scenario has set keeps it from passing, if one does. */
  objection(): Decision | undefined {
    const broken = this.limits.find((limit) => this.beyond(limit).length > 0);
    if (broken) {
      const reason = `The downtime was ${describeDowntime(this.beyond(broken))}; expected ${broken.seconds} s at most.`;
      return { verdict: 'failed', reason: reason + atLine(broken.line) };
    }
    const [doubt] = this.limits.flatMap((limit) => this.doubtAbout(limit) ?? []);
    return doubt === undefined ? undefined : { verdict: 'inconclusive', reason: doubt };
  }

  /** A sentence on the downtime, if there was any. `isWarning` says that it is beyond origin's allowance. */
  remark(): { text: string; isWarning: boolean } | undefined {
    const down = this.downtime().filter(({ seconds }) => seconds > 0);
    if (down.length === 0) return undefined;
    const hasOwnLimit = ({ backend }: Downtime) =>
      this.limits.some(({ backends }) => backends?.includes(splitSamplerName(backend).backend) ?? true);
    const isWarning = down.some((downtime) => downtime.seconds > this.allowance && !hasOwnLimit(downtime));
    const beyond = isWarning ? `, which is beyond origin's allowance of ${this.allowance} s for such a cluster` : '';
    const lasting = this.isDown() ? ' It had not ended when the sampling did.' : '';
    return { text: `The downtime was ${describeDowntime(down)}${beyond}.${lasting}`, isWarning };
  }

  private doubtAbout({ seconds, backends, line }: AvailabilityLimit): string | undefined {
    const unmeasured = (backends ?? ['kube-api']).find((backend) => this.talliesOf([backend]).length === 0);
    if (unmeasured)
      return `The downtime of ${unmeasured} was not measured, since it was absent or out of reach at the start.${atLine(line)}`;
    const [blind] =
      this.talliesOf(backends).find(([, { downMs, unknownMs }]) => inSeconds(downMs + unknownMs) > seconds) ?? [];
    return (
      blind &&
      `This machine could not send some requests to ${blind}, so its downtime may have been more than ${seconds} s.${atLine(line)}`
    );
  }

  private downtime(backends?: string[]): Downtime[] {
    return this.talliesOf(backends).map(([backend, { downMs, latest }]) => ({
      backend,
      seconds: inSeconds(downMs + (isDown(latest) ? this.now - latest.at : 0)),
    }));
  }

  private talliesOf(backends?: string[]): [sampler: string, tally: Tally][] {
    return [...this.tallies]
      .filter(([sampler]) => backends?.includes(splitSamplerName(sampler).backend) ?? true)
      .sort(([a], [b]) => placeOf(a) - placeOf(b) || a.localeCompare(b, 'en'));
  }

  private observeSample(sample: Sample): void {
    const { backend, at, ms, error = '' } = sample;
    const tally = this.tallies.get(backend);
    if (!tally) {
      // A backend is measured from its first good answer on.
      if (sample.error === undefined)
        this.tallies.set(backend, { outages: [], downMs: 0, unknownMs: 0, slowestMs: ms, latest: sample });
      return;
    }
    const { latest, outages } = tally;
    if (isDown(latest)) tally.downMs += at - latest.at;
    else if (latest.isOurs) tally.unknownMs += at - latest.at;
    const open = outages.at(-1);
    if (open?.to === Infinity && !isDown(sample)) open.to = at;
    if (isDown(sample) && !isDown(latest) && outages.length < MOST_OUTAGES)
      outages.push({ backend, from: at, to: Infinity, error });
    if (sample.error === undefined) tally.slowestMs = Math.max(tally.slowestMs, ms);
    tally.latest = sample;
  }
}

/** Whole seconds, as origin reports them. An outage that has only just begun is not shown as none. */
function inSeconds(ms: number): number {
  return ms > 0 ? Math.max(1, Math.round(ms / 1000)) : 0;
}
