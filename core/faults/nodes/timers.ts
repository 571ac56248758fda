import { shellWord } from '../../base/shell.js';

/** Milliseconds between the arming and the fault, in which the kubelet can still report that the timers are armed. */
export const FAULT_DELAY = 5000;

/** Shell commands for a node. None may hold a `$`, which systemd would expand. */
export interface NodeCommands {
  /** Succeeds if the fault has something to act on, and `lack` says what is wrong if it does not. */
  check: string;
  lack: string;
  fault: string;
  /** This command must be safe to repeat, and safe when the fault never began. */
  undo?: string;
}

function timer(unit: string, ms: number, command: string, ...properties: string[]): string {
  const flags = ['--quiet', '--collect', `--unit=${unit}`, `--on-active=${ms}ms`, '--timer-property=AccuracySec=100ms'];
  const words = ['systemd-run', ...flags, ...properties.map((each) => `--property=${each}`), '/bin/sh', '-c', command];
  return words.map(shellWord).join(' ');
}

const orElse = (command: string, why: string) => `${command} || { echo ${shellWord(why)}; exit 1; }`;

/** Arms the undo, sees it armed, and only then arms the fault. The fault looks once more before it strikes. */
export function armingScript(unit: string, { check, lack, fault, undo }: NodeCommands, lasts: number): string {
  const isArmed = `systemctl is-active --quiet ${unit}-undo.timer`;
  const armUndo = undo && timer(`${unit}-undo`, FAULT_DELAY + lasts, undo, 'Restart=on-failure', 'RestartSec=5');
  return [
    orElse(check, lack),
    ...(armUndo ? [orElse(`${armUndo} && ${isArmed}`, 'Its undo could not be armed, so the fault was refused.')] : []),
    timer(`${unit}-fault`, FAULT_DELAY, undo ? `${isArmed} && ${fault}` : fault),
  ].join('\n');
}

/** Ends a fault before its time. The undo timer stays armed until the undo has succeeded. */
export function callingOffScript(unit: string, undo: string): string {
  const stop = (name: string) => `systemctl stop ${name} 2>/dev/null || true`;
  return [stop(`${unit}-fault.timer ${unit}-fault.service`), `${undo} || exit 1`, stop(`${unit}-undo.timer`)].join(
    '\n',
  );
}
