import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { Stop } from '../../core/base/verdict.js';
import type { Owner } from './owner.js';

/** Holds "port key". The key keeps other users of the machine out, since credentials pass this way. */
export const OWNER_VARIABLE = 'OCP_RECOVERY_OWNER';

/** How the command line tells playwright.config where things are. */
export const LAYOUT_VARIABLE = 'OCP_RECOVERY_LAYOUT';

const METHODS = [
  'begin',
  'credentials',
  'untilStopped',
  'mayWrite',
  'progress',
  'cleanUp',
  'end',
] as const satisfies (keyof Owner)[];

export interface Call {
  id: number;
  method: keyof Owner;
  args: unknown[];
}

export interface Answer {
  id: number;
  value?: unknown;
  stop?: Pick<Stop, 'verdict' | 'message'>;
}

export function onLine(socket: Socket, listener: (line: string) => void): void {
  socket.setNoDelay().on('error', () => socket.destroy());
  createInterface({ input: socket })
    .on('line', listener)
    .on('error', () => socket.destroy());
}

/** If the owner dies, every call fails; and so does every write, since each needs its leave. */
export async function connectToOwner(): Promise<{ owner: Owner; closed: Promise<void>; close: () => void }> {
  const [port, key] = process.env[OWNER_VARIABLE]?.split(' ') ?? [];
  if (!key)
    throw new Error('Scenarios run under "ocp-recovery run", or under a Playwright config made by withRecovery().');
  const socket = connect(Number(port), '127.0.0.1');
  await once(socket, 'connect');
  socket.write(`${key}\n`);

  const pending = new Map<number, (reply: Answer) => void>();
  const gone = { verdict: 'inconclusive', message: 'The process that owns this run has gone.' } as const;
  onLine(socket, (line) => {
    const reply = JSON.parse(line) as Answer;
    pending.get(reply.id)?.(reply);
    pending.delete(reply.id);
  });
  const closed = new Promise<void>((resolve) => socket.on('close', () => resolve()));
  void closed.then(() => pending.forEach((settle, id) => settle({ id, stop: gone })));

  let calls = 0;
  const call = async (method: keyof Owner, args: unknown[]) => {
    const id = ++calls;
    const { value, stop } = await new Promise<Answer>((resolve) => {
      if (socket.destroyed) return resolve({ id, stop: gone });
      pending.set(id, resolve);
      socket.write(`${JSON.stringify({ id, method, args })}\n`);
    });
    if (stop) throw new Stop(stop.verdict, stop.message);
    return value;
  };
  const owner = Object.fromEntries(METHODS.map((method) => [method, (...args: unknown[]) => call(method, args)]));
  return { owner: owner as unknown as Owner, closed, close: () => socket.destroy() };
}
