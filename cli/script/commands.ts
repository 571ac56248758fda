// What a command is for, going by its words.
import { statementAt } from './statements.js';

/** Shell words that come before a command and leave its meaning alone. */
const LEADING = /^(if|then|elif|else|while|until|do|time|command|exec|env|!|\{|\w+=.*)$/;
const CLIENTS = ['oc', 'kubectl', 'k'];
const FLAGS_WITH_VALUE = /^(-[ncilopFJ]|--(namespace|context|container|image|to-namespace|request-timeout))$/;
const READING_VERBS = ['get', 'describe', 'logs', 'wait', 'whoami', 'version', 'extract', 'explain', 'status', 'auth'];
const OUR_ASSERTIONS = ['eventually', 'consistently', 'heals', 'stays'];
export const OUR_COMMANDS = [...OUR_ASSERTIONS, 'skip'];

export interface Command {
  /** Without its folder. */
  program: string;
  /** With "_" for what is quoted. */
  args: string[];
  /** The arguments that are no flags, such as ["delete", "secret", "csr-signer"]. */
  operands: string[];
}

function commandOf(skeleton: string): Command[] {
  const words = skeleton.replace(/\btimeout(\s+-\S+(\s+[A-Z]+)?)*\s+[\w.$]+\s/, '').match(/\S+/g) ?? [];
  const [path, ...args] = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !LEADING.test(word)),
    ),
  );
  if (path === undefined || LEADING.test(path)) return [];
  const operands = args.filter((word, index) => !word.startsWith('-') && !FLAGS_WITH_VALUE.test(args[index - 1] ?? ''));
  return [{ program: path.replace(/.*\//, ''), args, operands }];
}

/** The commands of a statement's skeleton, without those that it substitutes. */
export function commandsIn(skeleton: string): Command[] {
  return skeleton
    .replace(/\d?>&\d|&>/g, ' ')
    .split(/[;|&()]/)
    .flatMap(commandOf);
}

/** The command that bash has reported. An assignment or a sum has no program. */
export function parseCommand(text: string): Command {
  const [command] = text.startsWith('((') ? [] : commandsIn(statementAt(text.split('\n'), 0).skeleton);
  return command ?? { program: '', args: [], operands: [] };
}

export function isClient({ program }: Command): boolean {
  return CLIENTS.includes(program);
}

export function mayWrite(command: Command): boolean {
  return isClient(command) && !READING_VERBS.includes(command.operands[0] ?? '') && !isAssertion(command);
}

export function isPlainWrite(command: Command): boolean {
  const writes = /^(delete|patch|apply|replace|scale|label|annotate|set|create(?! token))\b/.test(
    command.operands.join(' '),
  );
  return isClient(command) && writes && !command.args.some((arg) => /^--(dry-run|local|list)/.test(arg));
}

export function isSearch({ program }: Command): boolean {
  return /^[ef]?grep$/.test(program);
}

/** Whether it exists to assert, so that its failure is the cluster's. */
export function isAssertion(command: Command): boolean {
  const { program, args, operands } = command;
  if (isClient(command)) return /^(wait|rollout status|adm wait-for-\S+)( |$)/.test(operands.join(' '));
  if (isSearch(command)) return args.some((arg) => /^(-[a-zA-Z]*q|--quiet$|--silent$)/.test(arg));
  if (program === 'jq') return args.some((arg) => /^(-[a-z]*e[a-z]*|--exit-status)$/.test(arg));
  return ['test', '[', '[[', 'cmp', ...OUR_ASSERTIONS].includes(program);
}

/**
 * Whether it opens a shell on another machine, as `oc debug node/NAME` does with no command. With nobody to type, that
 * shell would end at once, and the lines that were meant for it would run on this machine.
 */
export function opensShell(command: Command): boolean {
  const { program, args, operands } = command;
  const endsInShell = /^(.*\/)?(ba)?sh$/.test(args.at(-1) ?? '') || args.slice(-2).join(' ') === 'chroot /host';
  if (args.some((arg) => arg.startsWith('<'))) return false;
  if (program === 'ssh') return operands.length === 1 && !args.some((arg) => /^-[a-z]*[NfOGV]/.test(arg));
  if (!isClient(command)) return false;
  const [verb] = operands;
  if (verb === 'debug') return endsInShell || !args.some((arg) => /^(--|-o.*|--dry-run.*|--output.*)$/.test(arg));
  return (verb === 'rsh' && operands.length === 2) || ((verb === 'rsh' || verb === 'exec') && endsInShell);
}

/** Whether its words point a client at another kubeconfig than the one that the script was given. */
export function namesKubeconfig(text: string): boolean {
  const command = parseCommand(text);
  const ownArgs = command.args.join(' ').split(/(^| )-- /)[0] ?? '';
  const isOurs = /(KUBECONFIG=|--kubeconfig[= ])"?\$\{?KUBECONFIG\b/.test(text);
  const isFlagged = !/^(echo|printf|ssh|[ef]?grep)$/.test(command.program) && /(^| )--kubeconfig\b/.test(ownArgs);
  return !isOurs && ((isFlagged && command.operands[0] !== 'rsh') || /^(env )?(\w+=\S* )*KUBECONFIG=/.test(text));
}
