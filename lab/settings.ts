import { appendFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../helpers/base/errors.js';
import { nodeNames } from './api/names.js';
import { isExecutable } from './host/executable.js';
import { FAULTS, REAL_OPERATORS, TOPOLOGIES } from './options.js';
import type { FaultName, LabOptions, RealOperator, Topology } from './options.js';

/** The options, checked, with their paths made absolute. */
export interface LabSettings {
  fault: FaultName | undefined;
  topology: Topology;
  nodes: string[];
  operators: Partial<Record<RealOperator, string>>;
  auditLog: string | undefined;
}

/** The faults that go when a real operator replaces the stand-in that plays them. */
const PLAYED_BY: Record<RealOperator, FaultName[]> = {
  'kube-controller-manager': [
    'token-snapshot-race',
    'token-guard-missing',
    'revision-storm',
    'csr-signer-hot-loop',
    'csr-signer-not-restored',
    'owned-config-not-restored',
  ],
  'kube-apiserver': [
    'encryption-debug-stall',
    'encryption-migration-stuck',
    'encryption-rotation-ignored',
    'empty-signing-key',
    'rotation-publishes-empty-key',
  ],
};

function oneOf<T extends string>(what: string, value: string, choices: readonly T[]): T {
  const choice = choices.find((one) => one === value);
  if (!choice) throw new InputError(`Unknown ${what} "${value}". Choose from: ${choices.join(', ')}`);
  return choice;
}

function realOperators({ operators = {}, fault }: LabOptions): LabSettings['operators'] {
  const checked: LabSettings['operators'] = {};
  for (const [given, path] of Object.entries(operators)) {
    if (path === undefined) continue;
    const name = oneOf('operator', given, REAL_OPERATORS);
    if (fault && PLAYED_BY[name].includes(fault)) {
      throw new InputError(`The fault ${fault} is played by the ${name} stand-in, which a real operator replaces.`);
    }
    if (!existsSync(path)) throw new InputError(`The ${name} operator binary ${path} does not exist.`);
    if (!isExecutable(path)) throw new InputError(`The ${name} operator binary ${path} is not an executable file.`);
    checked[name] = resolve(path);
  }
  return checked;
}

function writableAuditLog(path: string): string {
  try {
    appendFileSync(path, '', { mode: 0o600 });
    return resolve(path);
  } catch (error) {
    throw new InputError(`Cannot write the audit log ${path}: ${messageOf(error)}`);
  }
}

export function settingsFor(options: LabOptions): LabSettings {
  const topology = oneOf('topology', options.topology ?? 'ha', TOPOLOGIES);
  return {
    fault: options.fault && oneOf('fault', options.fault, Object.keys(FAULTS) as FaultName[]),
    topology,
    nodes: nodeNames(topology),
    operators: realOperators(options),
    auditLog: options.auditLog === undefined ? undefined : writableAuditLog(options.auditLog),
  };
}
