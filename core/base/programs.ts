import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Holds the function that makes the error, for code that may start no program. */
const ban = new AsyncLocalStorage<(() => Error) | undefined>();
let isInstalled = false;

function guard(owner: object, name: string): void {
  const methods = owner as Record<string, Method>;
  const original = methods[name];
  methods[name] = function (...args) {
    const refuse = ban.getStore();
    if (refuse) throw refuse();
    return original?.apply(this, args);
  };
}

/** The guards stay for good, since code that was given up on may wake at any time. */
function install(): void {
  isInstalled = true;
  // spawn(), exec(), execFile() and fork() all end here.
  guard(childProcess.ChildProcess.prototype, 'spawn');
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) guard(childProcess, name);
  syncBuiltinESMExports();
  // A CommonJS module may have taken those three before now. They all end in this binding, where Node.js still offers it.
  const { binding } = process as { binding?: (name: string) => object };
  if (binding) guard(binding.call(process, 'spawn_sync'), 'spawn');
}

/** Runs `work`. Any attempt of it to start a program throws the error from `refuse`, now or later. */
export function withoutPrograms<T>(refuse: () => Error, work: () => T): T {
  if (!isInstalled) install();
  return ban.run(refuse, work);
}

/** Lifts that ban for a program of our own, such as a kubeconfig's credential plugin. */
export function withPrograms<T>(work: () => T): T {
  return ban.run(undefined, work);
}
