// A script's text as reports show it: as typed, but for the values of assignments and what goes into a Secret or ConfigMap.
import { isHarmless, type HiddenValues } from '../../core/engine/hidden-values.js';
import { HIDDEN, isPlainSetting, mayNameCredential } from '../../core/history/secret-patterns.js';
import type { Statement } from './statements.js';

const WORD = String.raw`(?:'[^']*'|"(?:[^"\\]|\\[^])*"|[^\s'"|;&])+`;
const ASSIGNMENT =
  /(?<=(?:^|[;&|({]|\b(?:do|then|else|env|export|local|readonly|declare)(?: +-\w+)?)\s*(?:\w+=\S* +)*)(\w+)\+?=([^\s;&|)]+)/g;
/** The value is what the cluster answers, and the command that asks for it is a step like any other. */
const READ_FROM_CLUSTER = /^"?(\$\(|`)\s*(oc|kubectl) /;
/** The first group stays. */
const CREDENTIAL_ARGUMENTS = [
  String.raw`(--(?:docker-password|password|token|auth-basic)[= ]+)(?!["']?\$)${WORD}`,
  String.raw`(\blogin\b[^\n|;]* -p[= ]*)${WORD}`,
  String.raw`(\bcurl\b[^\n|;]* (?:-u|--user)[= ]*)${WORD}`,
  String.raw`(\bhtpasswd(?: +-\w+)+ +\S+ +)[^\n|;&>]+`,
].map((pattern) => new RegExp(pattern, 'g'));
const DATA_KINDS = String.raw`(secrets?|configmaps?|cm)\b`;
const WRITES_DATA = new RegExp(
  String.raw`\b(create|patch|set +data)\b.*\b${DATA_KINDS}|kind\W+${DATA_KINDS}|\b(stringData|helm)\b`,
  'is',
);
const ONLY_SECRETS = /\b(secrets?|stringData)\b/i;
const KEY_AND_VALUE = new RegExp(
  String.raw`((?:--from-literal[= ]+|--set(?:-string)?[= ]+| )(['"]?)(\w[\w.-]*)=)(${WORD.slice(0, -1)}*)`,
  'g',
);
const QUOTED_LITERAL = /(--from-literal[= ]+| )(['"])([\w.-]+)=(.*?)\2/gs;
const FIELD = /(\\?["']?([\w.-]+)\\?["']?: *)(\\"[^"]*\\"|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'{[|>][^\n,}]*)/g;
const STRUCTURE = ['op', 'path', 'apiVersion', 'kind', 'name', 'namespace', 'type'];

const unquoted = (text: string) => text.replace(/^\\?["']|\\?["']$/g, '');

/** Hides by the text alone, so it can be shown before the script has run. */
export class PublishedText {
  /** The script puts something into a Secret or ConfigMap, perhaps by way of a file or a pipe. */
  private readonly feedsData: boolean;
  private readonly texts = new Map<Statement, string>();

  constructor(
    statements: Statement[],
    private readonly hidden: HiddenValues,
  ) {
    this.feedsData = statements.some(({ text }) => WRITES_DATA.test(text) && /--from-(env-)?file|\$/.test(text));
    // The values of all lines are learnt first, since an earlier line may print what a later one hides.
    for (const statement of statements) this.texts.set(statement, this.hide(statement));
  }

  /** Also without the values that have passed through the gateway so far. */
  of(statement: Statement): string {
    return this.hidden.scrubber.scrubCommand(this.hidden.withoutValues(this.texts.get(statement) ?? ''));
  }

  private hide(statement: Statement): string {
    let text = this.withoutAssignments(statement);
    for (const pattern of CREDENTIAL_ARGUMENTS) text = text.replace(pattern, `$1${HIDDEN}`);
    const writesData = WRITES_DATA.test(text);
    if (writesData) text = this.withoutData(text);
    if (!writesData && !this.feedsData) return text;
    // What is piped or saved here may be the content of a Secret.
    if (!/\bkind\W/.test(text)) {
      text = text.replace(
        new RegExp(String.raw`\b((?:echo|printf)(?: +-\w+)*)(?: +${WORD})+?(?= *[|>])`, 'g'),
        `$1 ${HIDDEN}`,
      );
      text = text.replace(new RegExp(`(<<< *)${WORD}`, 'g'), `$1${HIDDEN}`);
      text = text.replace(/(<<[^<\n][^\n]*\n)[^]*(\n.*)$/, `$1${HIDDEN}$2`);
    }
    return text;
  }

  private withoutAssignments({ text, skeleton }: Statement): string {
    let shown = text;
    for (const { 0: whole, 1: name = '', 2: masked = '', index } of [...skeleton.matchAll(ASSIGNMENT)].reverse()) {
      const [from, to] = [index + whole.length - masked.length, index + whole.length];
      const value = text.slice(from, to);
      if (READ_FROM_CLUSTER.test(value)) continue;
      if (!/[$`]/.test(value) && !isHarmless(unquoted(value), [], name))
        this.hidden.remember(unquoted(value), mayNameCredential(name));
      shown = shown.slice(0, from) + HIDDEN + shown.slice(to);
    }
    return shown;
  }

  private withoutData(text: string): string {
    const isSecret = ONLY_SECRETS.test(text);
    const shown = (key: string, typed: string) => {
      const value = unquoted(typed.trim());
      const isShown = /^(null|\$\{?\w+\}?)?$/.test(value) || (!isSecret && isPlainSetting(key, value));
      if (isShown || value === HIDDEN) return typed;
      this.hidden.remember(value, isSecret);
      return typed.replace(value, HIDDEN);
    };
    return text
      .replace(
        QUOTED_LITERAL,
        (_, flag: string, quote: string, key: string, value: string) =>
          `${flag}${quote}${key}=${shown(key, value)}${quote}`,
      )
      .replace(KEY_AND_VALUE, (whole, lead: string, quote: string, key: string, value: string) =>
        quote ? whole : lead + shown(key, value),
      )
      .replace(/^( *)[\w.-]+: *[|>].*((?:\n\1 .*|\n(?=\n))+)/gm, (whole, indent: string, block: string) =>
        whole.replace(block, `\n${indent}  ${HIDDEN}`),
      )
      .replace(FIELD, (whole, lead: string, key: string, value: string, at: number, all: string) => {
        const isInData = /(\bdata|Data)\\?["']?:(?![^]*\b(metadata|kind|type)\\?["']?:)/.test(all.slice(0, at));
        return STRUCTURE.includes(key) && !isInData ? whole : lead + shown(key, value);
      });
  }
}
