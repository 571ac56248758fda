// Steps are often saved as a terminal showed them: commands after prompts, with their output in between.
import { InputError } from '../../core/base/errors.js';
import { commandsIn, isClient, OUR_COMMANDS } from './commands.js';
import { nestingChange, statementAt, statementsIn } from './statements.js';

/** How a command begins. After a prompt that could also be a comment or a list's item, only these count. */
export const COMMAND_START = String.raw`(?:(?:oc|kubectl|k|helm|watch|curl|ssh|${OUR_COMMANDS.join('|')}) +\S|(?:sleep|timeout) \d|for \w+ in .*(?:;|[})] *$)|(?:while|until) (?:true|:|!|\[|oc )|export \w+=|\w+=[^\s=]|(?:cat|echo) .*[<|>]|set -[a-z])`;
/** "[qa@bastion ~]$ ", "qa@laptop:~/bugs$ ", "qa@mac bugs % ", "sh-5.1# ", "(venv) $ " and so on. */
const NAMED_PROMPT = String.raw`(?:\(\S+\) )?(?:\[[^\s\]]+@[^\]]+\] ?[$#]|[\w.-]+@[\w.-]+(?:[: ]\S+)? ?[$#%]|(?:ba)?sh-\d\.\d[$#]|(?:~\S* ?)?[$%❯](?= |$)|➜ +\S+(?: git:\S+)?(?: ✗)?(?= +${COMMAND_START})|\$(?=(?:oc|kubectl) ))`;
const ITEM = String.raw`(?:Step )?\d+[.):]|[-*]`;
const PROMPT = new RegExp(
  String.raw`^\s*(?:(?:(?:${ITEM}) +)?(${NAMED_PROMPT}) *|(?:${ITEM}) +(?=\`?${COMMAND_START})|(?=\`${COMMAND_START}.*\`\s*$))`,
);
const ROOT_PROMPT = new RegExp(String.raw`^\s*(?:(?:${ITEM}) +)?# ?(?=${COMMAND_START})`);
/** Output may begin with any other word, such as "error" or "secret". */
const BARE_COMMAND = new RegExp(String.raw`^(?!\w+=)${COMMAND_START}`);
const OUTPUT_OF_OC =
  /^(NAME(SPACE)? {2}|\S+ ("[^"]+" )?[a-z]+ed( \(no change\)| from \S+ namespace)?$|Error from|No resources)/m;

/** A command, and the lines of the text that it came from. */
export interface TypedCommand {
  line: number;
  lastLine: number;
  text: string;
  /** The machine that its prompt names, if any. */
  host: string | undefined;
}

function hostIn(prompt = ''): string | undefined {
  return /@([\w.-]+)/.exec(prompt)?.[1] ?? /\bsh-\d\.\d/.exec(prompt)?.[0];
}

/** The command that begins at this index, up to the end of its quotes, its here-document or its loop. */
function commandAt(lines: string[], index: number, first: string): string[] {
  const continued = lines.slice(index + 1, index + 1000);
  const hasPrompts = /^\s*>( |$)/.test(continued[0] ?? '');
  const own = [first, ...(hasPrompts ? continued.map((line) => line.replace(/^\s*> ?/, '')) : continued)];
  let [end, depth] = [0, 0];
  do {
    const statement = statementAt(own, end);
    // An apostrophe that nothing closes must not swallow the rest.
    if (!statement.isClosed) return [first];
    depth += nestingChange(statement);
    end = statement.lastLine;
  } while (depth > 0 && end < own.length);
  return depth > 0 ? [first] : own.slice(0, end);
}

/** The commands among output and prose. With `hasRootPrompts`, "# oc …" is a command and no comment. */
export function typedCommandsIn(lines: string[], hasRootPrompts: boolean): TypedCommand[] {
  const commands: TypedCommand[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const prompt = PROMPT.exec(line) ?? (hasRootPrompts ? ROOT_PROMPT.exec(line) : null);
    const first = line.slice(prompt?.[0].length).replace(/^`([^`]*)`\s*$/, '$1');
    if (!(prompt ? /^[^\s^]/ : BARE_COMMAND).test(first)) continue;
    const own = commandAt(lines, index, first);
    commands.push({ line: index + 1, lastLine: index + own.length, text: own.join('\n'), host: hostIn(prompt?.[1]) });
    index += own.length - 1;
  }
  return commands;
}

/** The script that a transcript stands for, with each command on the line where it was. Any other script is left alone. */
export function withoutPrompts(source: string): string {
  const lines = source.replaceAll('\u00a0', ' ').split('\n');
  const statements = statementsIn(lines.join('\n'));
  const starts = statements.flatMap(({ text, isClosed }) => text.split('\n', isClosed ? 1 : undefined));
  const callsClient = statements.some(({ skeleton }) => commandsIn(skeleton).some(isClient));
  const hasRootPrompts = !callsClient && lines.some((line) => ROOT_PROMPT.test(line)) && OUTPUT_OF_OC.test(source);
  // In a script, "$oc get pods" may use a variable, and backquotes substitute.
  const isPrompt = (line: string) => PROMPT.test(line) && !(/^\s*\$\w/.test(line) && /\b(oc|kubectl)=/.test(source));
  if (!hasRootPrompts && !starts.some(isPrompt)) return source;

  const commands = typedCommandsIn(lines, hasRootPrompts);
  const hosts = commands.map(({ host }) => host);
  const remote = commands.find(({ host }) => host?.startsWith('sh-') || (host && host !== hosts[0]));
  if (remote)
    throw new InputError(
      `Line ${remote.line} was typed on another machine, going by its prompt, and would run on this one. Write it as: oc debug node/NAME -- chroot /host COMMAND`,
    );
  const script = lines.map((line) => (line.startsWith('#') && !ROOT_PROMPT.test(line) ? line : ''));
  for (const { line, lastLine, text } of commands) script.splice(line - 1, lastLine - line + 1, ...text.split('\n'));
  return script.join('\n');
}
