// Makes a script from the text of a bug report. It only reads text: nothing is run, not even a syntax check.
import { plain } from '../../core/base/text.js';
import { commandsIn, isClient, mayWrite, namesKubeconfig, opensShell, type Command } from './commands.js';
import { GENERATED_NAME } from './ending.js';
import { typedCommandsIn } from './prompts.js';
import { statementsIn } from './statements.js';

const VERBS =
  'get|describe|logs|delete|patch|edit|apply|create|replace|scale|label|annotate|set|rollout|adm|debug|exec|rsh|wait|project|extract|login';
const CLIENT = String.raw`(?:oc|kubectl)(?: +(?:-n|--namespace)[= ]\S+)? +(?:${VERBS})\b`;
/** In running text: a command in backquotes or Jira's braces, a loop, or a bare command up to the next sentence or output. */
const IN_PROSE = new RegExp(
  [
    String.raw`(?:\`|\{\{)(?:[$#] )?(?<quoted>${CLIENT}[^\`]*?)(?:\`|\}\})`,
    String.raw`(?<loop>\b(?:for \w+ in|while|until) [^;]{1,200}; *do .{1,2000}?; *done\b)`,
    String.raw`(?<![\w/-])(?<bare>${CLIENT}(?: +(?!\.\.\.|\^C|#|\$ |\d+[.)] |[A-Z]|oc |\S+: )(?:'[^']*'|"[^"]*"|[^\s'"\`])+)*)`,
  ].join('|'),
  'g',
);
/** The part of a report that holds its steps, best first. Each ends where the next heading or comment begins. */
const SECTIONS = [
  /Steps? to Reproduce[^]*?(?=Actual results?|Expected results?|Additional info|^Comment \d+|(?![^]))/gim,
  /\b(?:Confirmed|Verified) (?:with|on|in)\b[^]*?(?=^Comment \d+|--- Additional comment|(?![^]))/gim,
  /[^]+/g,
];
const NAMESPACED =
  /^(secrets?|cm|configmaps?|po|pods?|deploy(ments?)?|ds|daemonsets?|svc|services?|sa|routes?|leases?)(\/|,|$)/;
/** Programs that change nothing on this machine. */
const HARMLESS =
  /^(for|done|fi|sleep|watch|seq|date|echo|printf|cat|[ef]?grep|jq|yq|awk|sed|cut|tr|head|tail|sort|uniq|wc|base64|export|true|:|test|\[\[?)$/;
const UNFINISHED = "echo 'This draft is unfinished. Deal with each TODO, and remove this line.'; exit 2";

interface Found {
  text: string;
  /** Nothing marks its end, so it may have taken in words that are not its own. */
  isGuessed?: boolean;
  isRemote?: boolean;
}

function commandsInProse(line: string): Found[] {
  return [...line.matchAll(IN_PROSE)].map(({ groups: { quoted, loop, bare = '' } = {}, index, 0: whole }) => ({
    text: quoted ?? loop ?? bare.replace(/(?<=\w)[.,]$/, ''),
    isGuessed: bare !== '' && line.slice(index + whole.length).trim() !== '',
  }));
}

function commandsInText(text: string): Found[] {
  const lines = text.split('\n');
  const typed = typedCommandsIn(lines, true);
  const ownHost = typed.find(({ host }) => host && !host.startsWith('sh-'))?.host;
  return lines.flatMap((line, index): Found | Found[] => {
    const command = typed.find((each) => each.line <= index + 1 && index + 1 <= each.lastLine);
    if (!command) return commandsInProse(line);
    const isRemote = command.host !== undefined && command.host !== ownHost;
    return command.line === index + 1 ? { text: command.text.trim(), isRemote } : [];
  });
}

function lacksNamespace({ args, operands }: Command): boolean {
  const isNamespaced =
    /^(logs|exec|rsh)$/.test(operands[0] ?? '') || operands.slice(1, 3).some((word) => NAMESPACED.test(word));
  return isNamespaced && !args.some((arg) => /^(-n|--namespace|-A|--all-namespaces)/.test(arg));
}

/** Why a command cannot be carried over as it is. */
function obstacleIn(
  { text, isGuessed, isRemote }: Found,
  commands: Command[],
  hasProject: boolean,
): string | undefined {
  const clients = commands.filter(isClient);
  const verbs = clients.map(({ operands }) => operands[0]);
  const foreign = commands.find((command) => !isClient(command) && !HARMLESS.test(command.program));
  const [podName] = GENERATED_NAME.exec(text) ?? [];
  if (isRemote || commands.some(opensShell))
    return 'it needs a shell on another machine. Write: oc debug node/NAME -- chroot /host COMMAND';
  if (verbs.includes('edit')) return 'it needs an editor. Write the change with oc patch.';
  if (podName)
    return `that pod is not on your cluster. Name its owner, as in deploy/${podName.replace(/(-\w+){2}$/, '')}, or use -l.`;
  if (/<[\w -]+>/.test(text)) return 'it has a placeholder to fill in.';
  if (isGuessed) return 'it stood in running text, so check where it ends.';
  if (
    clients.some(({ operands, args }) => operands[0] !== 'logs' && /(^| )(-f|--filename)[= ][^-]/.test(args.join(' ')))
  )
    return 'it needs a file that is not in the report.';
  if (!hasProject && clients.some(lacksNamespace)) return 'it names no namespace. Add -n NAMESPACE.';
  if (foreign) return `it would run ${foreign.program} on this machine.`;
  return undefined;
}

const commented = (text: string) => text.replace(/^/gm, '#   ');

function linesFor(steps: Found[]): string[] {
  let [hasProject, isUnfinished] = [false, false];
  const lines = steps.flatMap((found) => {
    const { text } = found;
    const commands = statementsIn(text).flatMap(({ skeleton }) => commandsIn(skeleton));
    if (namesKubeconfig(text) || /\b(oc login|KUBECONFIG=)/.test(text))
      return '# Left out a login: a script is logged in already.';
    const obstacle = obstacleIn(found, commands, hasProject);
    hasProject ||= !obstacle && /\boc project \S/.test(text);
    if (!obstacle)
      return /^while (true|:)/.test(text)
        ? ['# TODO: this loop has no end. Add to the header: stop-after: 2m', text]
        : text;
    // The checks read an operator's log and conditions, so a look at those can be spared.
    const onlyLooks = !found.isRemote && commands.some(isClient) && !commands.some(mayWrite);
    isUnfinished ||= !onlyLooks;
    return [onlyLooks ? `# Left out. It only reads, and ${obstacle}` : `# TODO: ${obstacle}`, commented(text)];
  });
  return isUnfinished ? [UNFINISHED, ...lines] : lines;
}

function headerFor(report: string): string[] {
  const first = (...patterns: RegExp[]) => patterns.map((pattern) => pattern.exec(report)?.[1]?.trim()).find(Boolean);
  const title = first(
    /^\s*Summary:[ \t]*(.+)/m,
    /^\s*(?:Bug \d+|\[?OCPBUGS-\d+\]?)[ \t:–-]+(\S.*)/m,
    /Description of problem:\s*(.{1,200}?)(?:\.(?:\s|$)|$)/m,
  );
  const bug = first(/^\s*Bug (\d{6,})/m, /^\W*(OCPBUGS-\d+)/m, /clone of Bug #(\d+)/, /\b(OCPBUGS-\d+)/);
  return [...(title ? [`# title: ${title}`] : []), ...(bug ? [`# bugs: ${bug}`] : [])];
}

/** The script, or undefined if the report has no commands. What could not be carried over is in it as a comment. */
export function draftFrom(text: string): string | undefined {
  const report = plain(text.replace(/\r\n?/g, '\n').replace(/[\u00a0\u202f]/g, ' '))
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/(?<= )[–—](?=[a-z]{2})/g, '--')
    .replace(/(?<= )[–—](?=[a-z] )/g, '-')
    .replace(/[ \t]+$/gm, '');
  const steps = SECTIONS.flatMap((section) => report.match(section) ?? [])
    .map(commandsInText)
    .find((found) => found.some((each) => /\b(oc|kubectl|k) /.test(each.text)));
  if (!steps) return undefined;
  const others = new Set(commandsInText(report).map((found) => found.text));
  for (const step of steps) others.delete(step.text);
  const elsewhere =
    others.size > 0 ? ['', '# Left out, as they stand elsewhere in the report:', ...[...others].map(commented)] : [];
  return [
    ...headerFor(report),
    '# A draft from a bug report. Read it before you run it.',
    '',
    ...linesFor(steps),
    ...elsewhere,
  ].join('\n');
}
