export const HIDDEN = '[redacted]';

/** What looks secret even if we never saw where it came from. `hint` is a quick test that spares most texts the rest. */
export interface SecretPattern {
  hint: RegExp;
  secret: RegExp;
  /** Tells a match that is no secret after all. */
  unless?: (match: string) => boolean;
}

/** The end of the name of a field, flag or variable whose value is a credential. */
const CREDENTIAL = String.raw`(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)`;
const CREDENTIAL_NAME = new RegExp(`${CREDENTIAL}$`, 'i');
const QUOTE = String.raw`\\{0,3}["']`;
const VALUE = String.raw`[^\s"'\\,;&]{4,}`;

export function namesCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

/** Wider than `namesCredential`, for where a wrong guess only hides too much: DB_PASS, auth, tls.key. */
export function mayNameCredential(name: string): boolean {
  return (
    namesCredential(name) ||
    /pass|pwd|secret|token|cred|auth(?!ori[sz]ation\.)|(?:^|[_.-])(?:pw|pin)$|[_.-]key$/i.test(name)
  );
}

/** A short word, a small number or an absolute path, under a name that suggests no credential: mode=tcp, HOST=/host. */
export function isPlainSetting(name: string, value: string): boolean {
  return !mayNameCredential(name) && /^(?:[A-Za-z][a-z]{0,6}|\d{1,5}[a-z]{0,2}|(?:\/[a-z._-]+)+)$/.test(value);
}

/** "secret=openshift-config/pull-secret" and "token=/var/run/token" say where a credential is, not what it is. */
export function isNameOrPath(value: string): boolean {
  return /^(?:[a-z./-]+\d{0,4}|\/[\w./-]+|true|false)$/.test(value);
}

/** The user and password of a URL. A port before a path, as in an image's name, is no password. */
export const URL_CREDENTIALS =
  /(?<=:\/\/)(?:[^\s/:@"'\\]{0,256}:(?!\d+\/)[^\s"'\\,]{0,512}|[^\s/:@"'\\]{16,512})(?=@(?!sha256:))/g;

export const PATTERNS: SecretPattern[] = [
  { hint: /-----BEGIN/, secret: /-----BEGIN [A-Z0-9 ]+-----[\s\S]*?(?:-----END [A-Z0-9 ]+-----|$)/g },
  { hint: /eyJ/, secret: /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g },
  { hint: /sha256~/, secret: /sha256~[\w-]{20,}/g },
  { hint: /@/, secret: URL_CREDENTIALS },
  // A proxy's address is often written without a scheme.
  { hint: /@/, secret: /(?<![\w.%+/:-])[\w.%+-]{1,64}:[^\s@/"'\\:]{1,256}(?=@(?!sha256:)[\w.-]+)/g },
  {
    hint: /bearer/i,
    secret: /(?<=\bbearer[ :=]{1,3})[\w.~+/=-]{8,}/gi,
    unless: (word) => /^[a-z]{1,15}\.?$/.test(word),
  },
  { hint: /basic /i, secret: /(?<=\bbasic )[\w.~+/=-]{16,}|(?<=authorization\W{1,6}basic )[\w+/=]+/gi },
  {
    hint: /passw|passphrase/i,
    secret: new RegExp(String.raw`(?<=(?:passw(?:or)?d|passphrase)(?:${QUOTE})?(?:=|: ?)(?:${QUOTE})?)${VALUE}`, 'gi'),
  },
  {
    hint: /(?:secret|token|key)\\*["']?[:=]/i,
    secret: new RegExp(String.raw`(?<=${CREDENTIAL}(?:=(?:${QUOTE})?|(?:${QUOTE})?: ?${QUOTE}))${VALUE}`, 'gi'),
    unless: isNameOrPath,
  },
];

/** How the API server quotes a stored object back when it refuses a write: in JSON, escaped or not, as a Go value or as a diff. */
export const QUOTED_DATA: SecretPattern[] = [
  { hint: /[dD]ata\\?"?:/, secret: /(?<=\\?"(?:data|stringData)\\?": ?\{|\bdata:map\[)[^}\]]+/g },
  {
    hint: /Invalid value: /,
    secret: /(?<=Invalid value: )(?:"(?:\{|map\[)[^"\\]*(?:\\.[^"\\]*)*"|[\w.&[\]]{0,64}\{.*\})/g,
  },
  { hint: /pod updates may not/, secret: /(?<=pod updates may not change fields[^\n]{0,600}\n)[\s\S]+/g },
  { hint: /\[\]byte/, secret: /(?<=\[\]byte\{)[^}]+/g },
];

const ANY_HINT = new RegExp([...PATTERNS, ...QUOTED_DATA].map(({ hint }) => hint.source).join('|'), 'i');
const LONG_BASE64 = /[A-Za-z0-9+/]{40,}={0,2}/g;

/** Not a URL path, a long identifier or a hex digest. */
function looksRandom(run: string): boolean {
  return /\d/.test(run) && /[a-z]/.test(run) && (run.match(/[A-Z]/g)?.length ?? 0) > run.length / 5;
}

export function withoutPatterns(text: string, patterns: SecretPattern[]): string {
  let clean = text;
  for (const { hint, secret, unless } of ANY_HINT.test(text) ? patterns : []) {
    const isShown = (match: string) => match.startsWith('redacted:') || `${match}]` === HIDDEN || unless?.(match);
    if (hint.test(clean)) clean = clean.replace(secret, (match) => (isShown(match) ? match : HIDDEN));
  }
  return clean.length < 40 ? clean : clean.replace(LONG_BASE64, (run) => (looksRandom(run) ? HIDDEN : run));
}
