// The bash that runs before a script. It has bash itself report each command, and defines the five commands of ours.
import { shellWord } from '../../core/base/shell.js';

/** What bash has reported. It waits for an acknowledgement before it goes on. */
export interface Report {
  /**
   * `command` is about to run. `error` is a failure that nothing handles, where `set -e` would exit. `missing` names a
   * program that was not found. `retry` says that the command of `eventually` was false. `ask` awaits an answer.
   */
  kind: 'command' | 'error' | 'missing' | 'retry' | 'ask';
  /** 0 in the script's own shell. */
  subshell: number;
  /** The exit status of the command before, and of each stage of the latest pipeline. */
  status: number;
  pipeStatus: number[];
  hasErrexit: boolean;
  /** Something has been started in the background. */
  hasJobs: boolean;
  /** The script's line, and then those of the calls that led to it. Empty once the script has ended. */
  lines: number[];
  text: string;
}

const [FIELD, NEWLINE] = ['\u001f', '\u001e'];

export function parseReport(record: string): Report {
  const [kind, subshell, status, pipeStatus = '', flags = '', job, lines = '', text = ''] = record.split(FIELD);
  const numbers = (list: string) => list.match(/\d+/g)?.map(Number) ?? [];
  return {
    kind: kind as Report['kind'],
    subshell: Number(subshell),
    status: Number(status),
    pipeStatus: numbers(pipeStatus),
    hasErrexit: flags.includes('e'),
    hasJobs: job !== '',
    lines: numbers(lines),
    text: text.replaceAll(NEWLINE, '\n'),
  };
}

/** Reports go among the script's output, which keeps the two in order. Each starts with `mark` and ends with a NUL. */
export function preludeFor(script: string, mark: string): string {
  // "@{" stands for "${", which a template cannot hold.
  const definitions = String.raw`exec 218>&1 219<&4 4<&-
__ocp_prelude=$BASH_SOURCE

# __ocp_report KIND STATUS PIPESTATUS TEXT. The answer "x" ends the shell.
__ocp_report() {
  local i lines= answer= text=@{4:0:1500} newline=$'\n' escaped=$'\x1e'
  for ((i = 1; i < @{#BASH_SOURCE[@]}; i++)); do
    [ "@{BASH_SOURCE[i]}" != "$__ocp_script" ] || lines="$lines@{BASH_LINENO[i - 1]} "
  done
  export OCP_RECOVERY_LINES=$lines
  printf '${mark}%s\x1f%s\x1f%s\x1f%s\x1f%s\x1f%s\x1f%s\x1f%s\0' \
    "$1" "$BASH_SUBSHELL" "$2" "$3" "$-" "@{!:-}" "$lines" "@{text//$newline/$escaped}" >&218
  IFS= read -r -n 1 -u 219 answer || :
  [ "$answer" != x ] || exit 143
}
__ocp_is_traced() { [ -z "@{__ocp_untraced-}" ] && [ "@{BASH_SOURCE[2]-}" != "$__ocp_prelude" ]; }
__ocp_before() {
  __ocp_guard
  __ocp_is_traced || return 0
  # A script's own ERR trap replaces ours, so the two are joined.
  if [[ @{__ocp_last-} == trap\ * && $(trap -p ERR) != *__ocp_failed* ]]; then
    eval "local theirs=($(trap -p ERR))"
    trap "$__ocp_on_error && :; @{theirs[2]-}" ERR
  fi
  __ocp_last=$BASH_COMMAND
  __ocp_report command "$1" "$2" "$BASH_COMMAND"
}
__ocp_failed() {
  if __ocp_is_traced; then __ocp_report error "$1" "$2" ''; fi
  return "$1"
}
command_not_found_handle() {
  echo "$1: command not found" >&2
  __ocp_report missing 127 '' "$1"
  return 127
}

# __ocp_ask WORD... leaves the answer in $__ocp_answer.
__ocp_ask() {
  local file=@{__ocp_prelude%/*}/answer.$BASH_SUBSHELL$RANDOM$RANDOM IFS=' '
  __ocp_report ask 0 '' "@{file##*.} $*"
  until [ -s "$file" ]; do sleep 0.1; done
  read -r __ocp_answer <"$file"
}
# One argument is a whole command line, which may have pipes.
__ocp_try() { if [ $# = 1 ]; then eval "$1"; else "$@"; fi; }
# __ocp_poll NAME FLAG DEFAULT [FLAG DURATION] COMMAND... prints what the last try printed.
__ocp_poll() {
  local __ocp_untraced=1 __ocp_name=$1 __ocp_flag=$2 __ocp_time=$3 __ocp_output __ocp_status
  shift 3
  case @{1-} in
    "$__ocp_flag") __ocp_time=@{2-}; shift; shift || : ;;
    "$__ocp_flag"=*) __ocp_time=@{1#*=}; shift ;;
  esac
  case @{1--} in -*) __ocp_ask usage "$__ocp_name [$__ocp_flag DURATION] COMMAND..." ;; esac
  __ocp_ask seconds "$__ocp_time"
  local __ocp_end=$((SECONDS + __ocp_answer))
  while :; do
    __ocp_output=$(__ocp_try "$@" 2>&1) && __ocp_status=0 || __ocp_status=$?
    case $__ocp_name:$__ocp_status in eventually:0 | consistently:[!0]* | *:127) break ;; esac
    [ "$SECONDS" -le "$__ocp_end" ] || break
    [ "$__ocp_status" = 0 ] || __ocp_report retry "$__ocp_status" '' ''
    sleep 1
  done
  [ -z "$__ocp_output" ] || printf '%s\n' "$__ocp_output"
  return "$__ocp_status"
}
# The client knows short names and the current namespace. What it asks the gateway for is the object that is meant.
__ocp_expect() {
  local __ocp_untraced=1 __ocp_name=$1
  shift
  [ $# != 0 ] || __ocp_ask usage "$__ocp_name KIND/NAME [-n NAMESPACE]"
  "$(type -P oc || echo kubectl)" get --ignore-not-found -o name "$@" >/dev/null || :
  __ocp_ask "$__ocp_name"
}
eventually() { __ocp_poll eventually --within recreate "$@"; }
consistently() { __ocp_poll consistently --for quiet "$@"; }
heals() { __ocp_expect heals "$@"; }
stays() { __ocp_expect stays "$@"; }
skip() { __ocp_ask skip "$@"; }

# The last argument keeps $_ as it was, and the redirection keeps all this out of "set -x".
__ocp_on_error='{ __ocp_failed "$?" "@{PIPESTATUS[*]}" "$_"; } 2>/dev/null'
set -o errtrace -o functrace
trap "$__ocp_on_error && :" ERR
trap '{ __ocp_before "$?" "@{PIPESTATUS[*]}" "$_"; } 2>/dev/null' DEBUG
`;
  return `__ocp_script=${shellWord(script)}\n${definitions.replaceAll('@{', '${')}`;
}
