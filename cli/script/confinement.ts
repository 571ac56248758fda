import {
  accessSync,
  closeSync,
  constants,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  watch,
  writeFileSync,
  type FSWatcher,
} from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { load } from 'js-yaml';
import { shellWord } from '../../core/base/shell.js';
import type { Gateway } from '../../core/gateway/gateway.js';

/** Why a shell cannot go on. Each reads as the rest of a sentence whose subject is the shell or its command. */
export const BREACHES = {
  kubeconfig:
    'changed its kubeconfig, so what followed would have missed the journal. Leave out oc login, --kubeconfig and KUBECONFIG=: the shell is logged in already, to the cluster of this run.',
  editor:
    'needs a person at an editor. Write the change with oc patch, or take the steps in "ocp-recovery record", which saves an edit as a patch.',
};

/**
 * Commands with these verbs end by themselves, unless they watch. Any other client replaces its wrapper, so that a
 * script can `kill` it.
 */
const ENDING_VERBS =
  'get logs events describe wait delete patch apply create replace scale label annotate set rollout'.split(' ');

/** A command that only watches, such as `oc get -w`. */
export interface Watcher {
  pid: number;
  line: number;
}

/** A client such as `oc` has ended. Bash would not tell of one within a pipe, a background job or `bash -c`. */
export interface ClientExit {
  status: number;
  verb: string;
  /** The script's line, and then those of the calls that led to it. */
  lines: number[];
}

interface Kubeconfig {
  'current-context': string;
  contexts: { name: string; context: { cluster: string; user: string } }[];
  clusters: { name: string; cluster: { server: string } }[];
  users: { name: string; user: { token: string } }[];
}

/** `oc project` rewrites a kubeconfig too, but leaves these alone. Undefined if either is missing, as while oc is writing. */
function serverAndToken(text: string): string | undefined {
  try {
    const { contexts, clusters, users, 'current-context': current } = load(text) as Kubeconfig;
    const context = contexts.find(({ name }) => name === current)?.context;
    const server = clusters.find(({ name }) => name === context?.cluster)?.cluster.server;
    const token = users.find(({ name }) => name === context?.user)?.user.token;
    return server && token && `${server} ${token}`;
  } catch {
    return undefined;
  }
}

function findProgram(name: string): string | undefined {
  const paths = (process.env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, name));
  return paths.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

function readIfPresent(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/**
 * Keeps a shell on the gateway. It gives the shell wrappers for the clients, which refuse another kubeconfig, and
 * watches the kubeconfig itself. The wrappers report by leaving files in a folder.
 */
export class Confinement {
  readonly env: NodeJS.ProcessEnv;
  readonly wrapperFolder: string;
  onWatcher: ((watcher: Watcher) => void) | undefined;
  private readonly kubeconfig: string;
  private readonly original: string;
  private readonly folderWatch: FSWatcher;
  private readonly announced = new Set<number>();
  private readonly exitLog: number;

  /** With `hasPerson`, editors and watches are left as they are. */
  constructor(
    private readonly gateway: Gateway,
    hasPerson: boolean,
    private readonly onBreach: (why: string) => void,
  ) {
    const { folder } = gateway;
    this.kubeconfig = gateway.env.KUBECONFIG;
    this.original = readFileSync(this.kubeconfig, 'utf8');
    // Every bash that the shell starts reads this, and the prelude of a script calls it. The pause keeps the next command from running before the shell has been stopped.
    const guard = `__ocp_guard() {
  [ "\${KUBECONFIG-}" != ${shellWord(this.kubeconfig)} ] || return 0
  export KUBECONFIG=${shellWord(this.kubeconfig)}
  ${this.report('kubeconfig')}
  sleep 1 || :
}
`;
    writeFileSync(join(folder, 'bash-env'), `${guard}trap '{ __ocp_guard "$_"; } 2>/dev/null' DEBUG\n`);
    this.exitLog = openSync(join(folder, 'exits'), 'a+');
    this.wrapperFolder = join(folder, 'bin');
    mkdirSync(this.wrapperFolder);
    for (const [name, text] of Object.entries(this.wrappers(hasPerson)))
      if (text) writeFileSync(join(this.wrapperFolder, name), `#!/bin/sh\n${text}\n`, { mode: 0o700 });

    // The run's own variables would let a script past the gateway: the owner hands out the user's credentials.
    const withheld = /^(OCP_RECOVERY_(OWNER|LAYOUT)|FORCE_COLOR)$/;
    const inherited = Object.entries(process.env).filter(([name]) => !withheld.test(name));
    this.env = {
      ...Object.fromEntries(inherited),
      ...gateway.env,
      ...(!hasPerson && { EDITOR: join(this.wrapperFolder, 'vi'), KUBE_EDITOR: undefined, OC_EDITOR: undefined }),
      PATH: [this.wrapperFolder, process.env.PATH].join(delimiter),
      BASH_ENV: join(folder, 'bash-env'),
    };
    this.folderWatch = watch(folder, () => this.check('while a client may be writing')).on('error', () => undefined);
  }

  /** Looks for what the wrappers have reported, and puts back a kubeconfig that was changed. */
  check(when: 'between commands' | 'while a client may be writing' = 'between commands'): void {
    const text = readIfPresent(this.kubeconfig);
    const target = text === this.original ? undefined : serverAndToken(text);
    const isJudged = text !== this.original && (target !== undefined || when === 'between commands');
    if (isJudged && target !== serverAndToken(this.original)) {
      // It may have become a link to the user's own.
      rmSync(this.kubeconfig, { force: true });
      writeFileSync(this.kubeconfig, this.original, { mode: 0o600 });
      this.onBreach(BREACHES.kubeconfig);
    }
    const names = readdirSync(this.gateway.folder);
    for (const [name, why] of Object.entries(BREACHES)) if (names.includes(`breach.${name}`)) this.onBreach(why);
    for (const watcher of this.watchers(names).filter(({ pid }) => !this.announced.has(pid))) {
      this.announced.add(watcher.pid);
      this.onWatcher?.(watcher);
    }
  }

  /** The script's watching commands that are running. */
  watchers(names = readdirSync(this.gateway.folder)): Watcher[] {
    return names.flatMap((name) => {
      const [, pid, line] = /^watcher\.(\d+)\.(\d+)$/.exec(name) ?? [];
      return pid ? [{ pid: Number(pid), line: Number(line) }] : [];
    });
  }

  /** The watching command then exits with 0, and the script goes on. */
  endWatcher({ pid }: Watcher): void {
    try {
      if (this.watchers().some((running) => running.pid === pid)) process.kill(pid, 'SIGUSR1');
    } catch {
      // It has ended by itself.
    }
  }

  /** The clients that have ended since the last call. */
  takeExits(): ClientExit[] {
    const entries = readFileSync(this.exitLog, 'utf8').split('\n').filter(Boolean);
    return entries.map((entry) => {
      const [status, verb = '', ...lines] = entry.trim().split(' ');
      return { status: Number(status), verb, lines: lines.map(Number) };
    });
  }

  close(): void {
    closeSync(this.exitLog);
    this.folderWatch.close();
  }

  private report(breach: keyof typeof BREACHES): string {
    return `: >>${shellWord(join(this.gateway.folder, `breach.${breach}`))}`;
  }

  private wrappers(hasPerson: boolean): Record<string, string | undefined> {
    const refuse = `{ ${this.report('kubeconfig')}; exit 1; }`;
    const ours = shellWord(this.kubeconfig);
    const asWatcher = (
      command: string,
    ) => `note=${shellWord(join(this.gateway.folder, 'watcher'))}.$$.0\${OCP_RECOVERY_LINES%% *}
trap 'rm -f "$note"' EXIT
trap 'kill $! 2>/dev/null; exit 0' USR1 TERM INT
${command} &
: >"$note"
wait $!`;
    const client = (path: string | undefined) =>
      path &&
      `[ "$KUBECONFIG" = ${ours} ] && [ "$1" != login ] || ${refuse}
last= verb= watches=
for word; do
  case $verb:$last:$word in
    *:--|:*:rsh) break ;;
    *:--kubeconfig:${ours}|*:--kubeconfig=${ours}) ;;
    *:--kubeconfig:*|*:--kubeconfig=*|*:--server|*:--server=*|*:-s|*:--kube-apiserver*) ${refuse} ;;
    ${ENDING_VERBS.map((verb) => `:*:${verb}`).join('|')}) verb=$word ;;
    logs:*:-f|logs:*:--follow|logs:*:--follow=true) watches=yes ;;
    [ge]*:*:-w|[ge]*:*:-Aw|[ge]*:*:--watch|[ge]*:*:--watch=true|[ge]*:*:--watch-only) watches=yes ;;
  esac
  last=$word
done
${hasPerson ? '' : '[ -n "$verb" ] || '}exec ${shellWord(path)} "$@"
if [ -z "$watches" ]; then
  ${shellWord(path)} "$@"
  status=$?
  echo "$status $verb $OCP_RECOVERY_LINES" >>${shellWord(join(this.gateway.folder, 'exits'))}
  exit $status
fi
${asWatcher(`${shellWord(path)} "$@"`)}`;
    const [oc, kubectl] = [findProgram('oc'), findProgram('kubectl')];
    const clients = { oc: client(oc), kubectl: client(kubectl), helm: client(findProgram('helm')) };
    if (hasPerson) return clients;
    const editor = `${this.report('editor')}; exit 1`;
    // The real one needs a terminal. This prints the command's output whenever that has changed.
    const watchProgram = `every=2 shown=
while :; do
  case $1 in -n|--interval) every=$2; shift ;; -n*) every=\${1#-n} ;; --interval=*) every=\${1#*=} ;; -*) ;; *) break ;; esac
  shift
done
${asWatcher('while :; do now=$(sh -c "$*" 2>&1); [ "$now" = "$shown" ] || printf "%s\\n" "$now"; shown=$now; sleep "$every" >/dev/null 2>&1 || exit; done')}`;
    const k = findProgram('k') ? undefined : client(kubectl ?? oc);
    return { ...clients, k, watch: watchProgram, vi: editor, vim: editor, nano: editor };
  }
}
