import { count, firstLine } from '../../base/text.js';
import { VERDICTS, worstOf, type Finding, type Verdict } from '../../base/verdict.js';
import type { DowntimeFigures } from '../../openshift/downtime.js';
import type { Overview } from '../../history/overview.js';

export const CHECK_FORMAT = 1;

/** One thing that is wrong. A field that does not apply is null, so that every entry has the same keys. */
export interface CheckProblem {
  check: string;
  operator: string | null;
  /** "Kind namespace/name", or "Kind name". */
  object: string | null;
  message: string;
  /** The log lines that prove it. */
  proof?: string[] | undefined;
  /** In a folder or an archive: the file that shows it. */
  file?: string | undefined;
  /** Where several clusters were read: the `path` of the one that has it. */
  path?: string | undefined;
}

/** What the checks made of one cluster at one time. */
export interface Judged {
  overview: Overview;
  findings: Finding[];
  /** The likely cause first. */
  problems: CheckProblem[];
  /** Problems that fail nothing. */
  warnings: CheckProblem[];
  /** Only `--watch` and the recording of a scenario have samples. */
  availability?: DowntimeFigures & { remark?: { text: string; isWarning: boolean } | undefined };
  /** For the recording of a scenario: the verdict of its run, which goes by its faults and assertions as well as the checks. */
  scenario?: { verdict: Verdict; reason: string } | undefined;
}

/** What `check --json` prints. Its text and its reports are made from this alone. */
export interface CheckResults extends DowntimeFigures {
  format: typeof CHECK_FORMAT;
  verdict: Verdict;
  reason: string;
  /** The path that was given. Absent for a live cluster. */
  input?: string;
  read: Overview[];
  unreadable: string[];
  skipped: string[];
  /** One for each check. */
  findings: Finding[];
  /** One for each failure. The likely cause comes first. */
  problems: CheckProblem[];
  warnings: string[];
}

function labelOf({ cluster, path }: Overview): string {
  return [path, cluster && `cluster ${cluster}`].filter(Boolean).join(', ') || 'one of the clusters';
}

/** The worst verdict of any cluster, with the words of each cluster that has it. */
function combined(check: string, all: Judged[]): Finding {
  const each = all.flatMap(({ overview, findings }) =>
    findings.filter((finding) => finding.check === check).map((finding) => ({ overview, finding })),
  );
  const verdict = worstOf(each.map(({ finding }) => finding.verdict));
  const worst = each.filter(({ finding }) => finding.verdict === verdict);
  const first = worst[0]?.finding;
  if (first && (all.length === 1 || verdict === 'not-applicable')) return first;
  const message = worst.map(({ overview, finding }) => `In ${labelOf(overview)}: ${finding.message}`).join('\n');
  return { ...first, check, verdict, message };
}

/** A CI job gathers one cluster twice. What both gathers show is one problem. */
function merged(all: Judged[], which: 'problems' | 'warnings'): CheckProblem[] {
  if (all.length === 1) return all[0]?.[which] ?? [];
  const firstSeenIn = new Map<string, Overview>();
  return all.flatMap(({ overview, [which]: problems }) =>
    problems.flatMap((problem) => {
      const key = JSON.stringify([overview.clusterID, problem.check, problem.operator, problem.object]);
      if (overview.clusterID && (firstSeenIn.get(key) ?? overview) !== overview) return [];
      firstSeenIn.set(key, overview);
      return { ...problem, path: overview.path };
    }),
  );
}

export function tallyOf(findings: Finding[]): string {
  return VERDICTS.map((verdict) => ({ verdict, amount: findings.filter((each) => each.verdict === verdict).length }))
    .filter(({ amount }) => amount > 0)
    .map(({ verdict, amount }) => `${amount} ${verdict}`)
    .join(', ');
}

function whereToStart([first]: CheckProblem[], warnings: CheckProblem[]): string | undefined {
  if (first?.object?.startsWith('Node ')) return `Start with ${first.object}, which is NotReady.`;
  if (!first?.operator) return undefined;
  const nodes = warnings.filter(({ object, path }) => object?.startsWith('Node ') && path === first.path);
  const notReady = nodes.length === 1 ? nodes[0]?.object : count(nodes.length, 'node');
  const more = nodes.length > 0 ? `, and with ${notReady}, which ${nodes.length === 1 ? 'is' : 'are'} NotReady` : '';
  return `Start with the ${first.operator} operator${more}${first.path ? `, in ${first.path}` : ''}.`;
}

function reasonOf(
  findings: Finding[],
  problems: CheckProblem[],
  warnings: CheckProblem[],
  unreadable: string[],
): string {
  const starved = findings.filter(({ message }) => message.startsWith('Not collected')).length;
  const sentences = [
    findings.length > 0 &&
      `${tallyOf(findings)}${warnings.length > 0 ? `; ${count(warnings.length, 'warning')}` : ''}.`,
    starved > 0 && `${starved} of ${findings.length} checks had no data.`,
    unreadable.length > 0 && `${count(unreadable.length, 'file')} could not be read, so more may be wrong.`,
    whereToStart(problems, warnings),
  ];
  return sentences.filter(Boolean).join(' ');
}

export function checkResultsOf(all: Judged[], unreadable: string[], skipped: string[]): CheckResults {
  const checks = new Set(all.flatMap(({ findings }) => findings.map(({ check }) => check)));
  const findings = [...checks].map((check) => combined(check, all));
  const [problems, warnings] = [merged(all, 'problems'), merged(all, 'warnings')];
  const scenario = all[0]?.scenario;
  const { remark, ...figures } = all[0]?.availability ?? {};
  const verdicts = scenario ? [scenario.verdict] : findings.map(({ verdict }) => verdict);
  const isExcerpt = all.length > 0 && all.every(({ overview }) => overview.isExcerpt);
  return {
    format: CHECK_FORMAT,
    verdict: worstOf(unreadable.length > 0 ? [...verdicts, 'inconclusive'] : verdicts),
    reason:
      scenario?.reason ??
      (isExcerpt && problems.length === 0 ? 'Nothing to judge: the input only quotes some lines of a log. ' : '') +
        reasonOf(findings, problems, warnings, unreadable) +
        (remark ? ` ${remark.text}` : ''),
    read: all.map(({ overview }) => overview),
    unreadable,
    skipped,
    findings,
    problems,
    warnings: [
      ...warnings.map(({ check, path, message }) => `${check}: ${path ? `In ${path}: ` : ''}${firstLine(message)}`),
      ...(remark?.isWarning ? [`downtime: ${remark.text}`] : []),
    ],
    ...figures,
  };
}

/** Failed checks first, by their likeliest cause, and then the others from worst to best. */
export function inReadingOrder({ findings, problems }: CheckResults): Finding[] {
  const firstProblem = ({ check }: Finding) => problems.findIndex((problem) => problem.check === check);
  return findings.toSorted(
    (a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || firstProblem(a) - firstProblem(b),
  );
}
