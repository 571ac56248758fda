import type { Entry } from '../history/entries.js';
import { describeObject, events } from '../kube/resources.js';
import { formatDuration } from '../base/durations.js';
import { logCommandOf } from '../openshift/operators/operator.js';
import { clusterVersionOperator } from '../openshift/operators/overrides.js';
import { notCollected, type Check, type CheckContext, type Conclusion, type Problem } from './check.js';
import { ContentChanges } from './content-changes.js';
import { PastLoops } from './past-loops.js';
import { OWN_WORDS, UpdateReports, type UpdateReport } from './update-reports.js';
import { WatchedLoops } from './watched-loops.js';

/** Where we see the object. A stale cache can make an operator write twice; the bug wrote 7 times in 65 s. */
const SEEN = { times: 4, within: 5 * 60_000 };
/** Where we cannot tell a real change from none, as in a dump. OpenShift's own CI allows an Event 20 repeats. */
const UNSEEN = { times: 21, within: 10 * 60_000 };
/** An operator's own words may not mean a write. A healthy 4.9 DNS operator logs 22 updates of one Service in 7 min. */
const LOGGED = { times: 40, within: 10 * 60_000 };
/** The cluster-version operator makes a pass every 2 to 4 min, and writes only what differs from the release. */
const EACH_PASS = { times: 4, within: 20 * 60_000 };
/** How long after a real change its report may come. */
const LAG = 2000;
const MOST_REPORTS = 64;
const MOST_OBJECTS = 1000;
const PROOF_LINES = 4;

/** The reports that lead up to the baseline and across it. */
interface LeadIn {
  from: number;
  longestGap: number;
}

/** There is none if too few reports came before the baseline to show a pace. */
function leadInTo(baseline: number, times: number[]): LeadIn | undefined {
  const first = times.findIndex((t) => t >= baseline);
  if (first < SEEN.times) return undefined;
  const run = times.slice(first - SEEN.times, first + 1);
  const gaps = run.map((t, index) => t - (run[index - 1] ?? t));
  return { from: Math.min(...run), longestGap: Math.max(...gaps) };
}

class HotLoops {
  private readonly updates: UpdateReports;
  private readonly changes: ContentChanges;
  /** Report times per channel and object. The log and the Events tell of the same updates, so they are never added up. */
  private readonly reports = new Map<string, number[]>();
  private readonly lines = new Map<string, string[]>();
  private readonly watched: WatchedLoops;
  private readonly past: PastLoops | undefined;
  private readonly ourWrites = new Map<string, number>();
  private readonly loopedBefore = new Set<string>();
  /** Per channel and object. It outlasts the reports that it was taken from. */
  private readonly leadIns = new Map<string, LeadIn>();
  private readonly unreadLogs = new Map<string, string>();
  private baseline = 0;
  /** A fault in the lab, such as a restart of the operator on stale data, is a reason to write once more. */
  private labFaultAt = -Infinity;
  private logLines = 0;
  private sawEvents = false;
  private hasReadLog = false;
  private most = 0;

  constructor(private readonly context: CheckContext) {
    this.updates = new UpdateReports(context);
    this.changes = new ContentChanges((timestamp) => context.timeOf(timestamp));
    this.watched = new WatchedLoops(context, this.changes, (object) => this.ourWrites.has(object));
    this.past = context.judgesPast ? new PastLoops(context) : undefined;
  }

  observe(entry: Entry): void {
    this.past?.observe(entry);
    this.watched.observe(entry);
    if ('resource' in entry) {
      this.sawEvents ||= entry.resource === events.id;
      if (!this.context.snapshot && this.changes.observe(entry)) this.watched.judge(entry);
    } else if ('log' in entry) this.logLines++;
    else if ('write' in entry) this.ourWrites.set(describeObject(entry.write), entry.t);
    else if ('labFault' in entry) this.labFaultAt = entry.t;
    else if ('phase' in entry && entry.phase === 'baseline') {
      this.baseline = entry.t;
      this.leadIns.clear();
    } else if ('logRead' in entry) {
      const { pod, whole, error = '' } = entry.logRead;
      this.hasReadLog ||= whole;
      if (whole) this.unreadLogs.delete(pod);
      else this.unreadLogs.set(pod, error);
    }
    const report = this.updates.in(entry);
    if (report) this.add(report, entry.t);
  }

  finish(): Conclusion {
    const [unread] = this.unreadLogs;
    if (unread)
      return {
        verdict: 'inconclusive',
        message: `The log of pod ${unread[0]} could not be read (${unread[1]}), and Events alone can miss a hot loop.`,
      };
    if (this.logLines === 0 && !this.sawEvents) return notCollected("the operators' logs and Events");
    if (this.logLines === 0 && this.ourWrites.size > 0 && !this.hasReadLog)
      return { verdict: 'inconclusive', message: 'No operator log was read, and Events alone can miss a hot loop.' };
    const sources = [this.logLines > 0 && 'the logs', this.sawEvents && 'the Events'].filter(Boolean).join(' and ');
    const limit = (this.context.snapshot ? UNSEEN : SEEN).times - 1;
    return {
      verdict: 'passed',
      message: `No run of needless updates in ${sources}.`,
      measured: `at most ${Math.max(this.most, this.watched.most)} of one object`,
      limit: `${limit}`,
    };
  }

  private add(report: UpdateReport, now: number): void {
    const { object, channel, times, from, to } = report;
    const key = `${channel} ${object}`;
    this.past?.add(report);
    const known = this.reports.get(key) ?? [];
    // Spread evenly, which is all that an Event's count and two timestamps allow.
    const step = times > 1 ? (to - from) / (times - 1) : 0;
    for (let back = Math.min(times, MOST_REPORTS) - 1; back >= 0; back--) known.push(to - back * step);
    this.reports.delete(key);
    this.reports.set(key, known.slice(-MOST_REPORTS));
    if (report.line) this.lines.set(object, [...(this.lines.get(object) ?? []), report.line].slice(-PROOF_LINES));
    for (const kept of [this.reports, this.lines, this.leadIns]) {
      const [stalest = ''] = kept.keys();
      if (kept.size > MOST_OBJECTS) kept.delete(stalest);
    }

    if (this.context.snapshot) {
      const problem = this.judge(report, key);
      if (problem) this.past?.addBurst({ key: object, ...problem }, to);
      return;
    }
    const isPast = to < this.baseline;
    const isOwnWords = channel === OWN_WORDS;
    if (isPast && known.length >= (isOwnWords ? LOGGED : SEEN).times) this.loopedBefore.add(object);
    const leadIn = leadInTo(this.baseline, known);
    if (leadIn) this.leadIns.set(key, leadIn);
    // An old Event's count says nothing of now, but the log's last minutes do.
    if (isPast && (channel === 'Events' || to < -SEEN.within)) return;
    // Reports in quick succession may be the start of a loop, so a quiet period waits for their end.
    const isBurst = to - (known.at(-2) ?? -Infinity) < LAG && known.length < MOST_REPORTS;
    if (isBurst && !isPast && !isOwnWords) this.context.keepWatching(now + LAG, report.operator?.name);
    // The change that would explain these reports may still be on its way.
    if (this.judge(report, key)) this.context.failAfter(object, now, 0, () => this.judge(report, key));
  }

  private judge({ object, operator, channel, to }: UpdateReport, key: string): Omit<Problem, 'key'> | undefined {
    const { context } = this;
    const change = this.changes.lastRealChange(object);
    const isSeen = this.changes.of(object).length > 0 && (to >= 0 || Number.isFinite(change.t));
    let rule = isSeen ? SEEN : UNSEEN;
    if (channel === 'cluster-version log') rule = EACH_PASS;
    else if (channel === OWN_WORDS) rule = LOGGED;
    // Putting back what we ourselves flipped is the operator's job.
    const cause = Math.max(change.t, change.flips ? (this.ourWrites.get(object) ?? -Infinity) : -Infinity) + LAG;
    const earliest = Math.max(
      to - rule.within,
      cause,
      this.labFaultAt,
      context.snapshot || to < this.baseline ? -Infinity : this.baseline,
    );
    const needless = (this.reports.get(key) ?? []).filter((t) => t >= earliest && t <= to);
    if (rule !== LOGGED) this.most = Math.max(this.most, needless.length);
    if (needless.length < rule.times) return undefined;

    const first = Math.min(...needless);
    const tally = `${needless.length} times in ${formatDuration(to - first)}`;
    const how = isSeen ? (change.flips ? ' between the same values' : ' with no change') : '';
    const words = rule === EACH_PASS ? 'Updating' : `${object.split(' ')[0]}Updated`;
    const lines = [
      `${object} was rewritten ${tally}${how}${this.past?.describeWritersOf(object, first) ?? ''}; expected ${rule.times - 1} at most.`,
      `  first  ${context.when(first)}  ${channel}${rule === LOGGED ? '' : `: ${words}`}`,
    ];
    const writer = channel === 'cluster-version log' ? clusterVersionOperator : operator;
    const see = writer && logCommandOf(writer);
    if (see) lines.push(`  see    ${see}`);
    // A loop may have had its pace at the baseline, and not yet its count.
    const meanGap = (to - first) / (needless.length - 1);
    const leadIn = this.leadIns.get(key);
    const gapBefore = leadIn && leadIn.from >= cause ? leadIn.longestGap : Infinity;
    const hadThisPace = gapBefore <= 2 * meanGap && meanGap <= 2 * gapBefore;
    // A loop that was turning before we came is ours to judge only if its object is the one under test.
    const since = (this.loopedBefore.has(object) || hadThisPace) && !this.ourWrites.has(object) ? -Infinity : first;
    return {
      operator: operator?.name,
      object,
      since,
      proof: this.lines.get(object),
      message: lines.join('\n'),
      measured: tally,
      limit: `${rule.times - 1}`,
    };
  }
}

/** The loop's writes are no-ops that no watch shows, and its Events run dry, so the log is the main signal. */
export const noHotLoop: Check<'no-hot-loop'> = { id: 'no-hot-loop', start: (context) => new HotLoops(context) };
