import { appendFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../core/base/errors.js';
import { NODES } from './api/names.js';
import type { Manifest } from './api/resources.js';
import { identifyBuild, type BuildIdentity } from './binaries/identity.js';
import { isExecutable } from './host/executable.js';
import type { LabFault, StandIn } from './library-go/stand-in.js';
import type { Program } from './node/container.js';
import { requireNamespaces } from './node/isolation/namespaces.js';
import { FAULTS, type FaultName } from './operators/faults.js';
import { STAND_INS } from './operators/stand-ins.js';
import { REAL_OPERATORS, TOPOLOGIES, type LabOptions, type RealBuild } from './options.js';
import { readCheckout, type Checkout } from './payload/checkout.js';
import { isFolder, manifestFilesIn, readManifests } from './payload/manifest-files.js';

export interface RealCheckout extends Checkout {
  binary: string;
}

/** The options, checked, with their paths made absolute and their files read. */
export interface LabSettings {
  fault: LabFault | undefined;
  nodes: string[];
  /** Binaries that run in a stand-in's pod, by the operator's name. */
  hostBinaries: Map<string, string>;
  checkouts: RealCheckout[];
  /** The stand-ins that no checkout replaces. */
  standIns: StandIn[];
  builds: BuildIdentity[];
  inputs: Manifest[];
  programs: Record<string, Program>;
  auditLog: string | undefined;
}

function oneOf<T extends string>(what: string, value: string, choices: readonly T[]): T {
  const choice = choices.find((one) => one === value);
  if (!choice) throw new InputError(`Unknown ${what} "${value}". Choose from: ${choices.join(', ')}`);
  return choice;
}

function executable(path: string, what: string): string {
  if (!existsSync(path)) throw new InputError(`${what} ${path} does not exist.`);
  if (!isExecutable(path)) throw new InputError(`${what} ${path} is not an executable file.`);
  return resolve(path);
}

function hostBinariesOf({ operators = {} }: LabOptions): Map<string, string> {
  const checked = new Map<string, string>();
  for (const [given, path] of Object.entries(operators)) {
    if (path === undefined) continue;
    const name = oneOf('operator', given, REAL_OPERATORS);
    checked.set(name, executable(path, `The ${name} operator binary`));
  }
  return checked;
}

async function checkoutOf({ checkout, binary }: RealBuild): Promise<RealCheckout> {
  return { ...(await readCheckout(resolve(checkout), binary)), binary: executable(binary, 'The binary') };
}

function inputsIn(folder: string): Manifest[] {
  if (!isFolder(folder)) throw new InputError(`The inputs ${folder} are not a folder.`);
  const files = manifestFilesIn(folder, true);
  if (files.length === 0) throw new InputError(`The folder of inputs ${folder} holds no YAML or JSON file.`);
  return files.flatMap((file) => readManifests(file));
}

export function writableAuditLog(path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  try {
    appendFileSync(path, '', { mode: 0o600 });
    return resolve(path);
  } catch (error) {
    throw new InputError(`Cannot write the audit log ${path}: ${messageOf(error)}`);
  }
}

export async function settingsFor(options: LabOptions): Promise<LabSettings> {
  const topology = oneOf('topology', options.topology ?? 'ha', TOPOLOGIES);
  const faultName = options.fault && oneOf('fault', options.fault, Object.keys(FAULTS) as FaultName[]);
  const fault = faultName && (await FAULTS[faultName]()).fault;
  const hostBinaries = hostBinariesOf(options);
  const checkouts = await Promise.all((options.real ?? []).map(checkoutOf));
  const real = [...hostBinaries.keys(), ...checkouts.map(({ name }) => name)];
  const twice = real.find((name, index) => real.indexOf(name) !== index);
  if (twice) throw new InputError(`The ${twice} operator is given twice. A lab runs one build of each operator.`);
  if (fault?.operator && real.includes(fault.operator)) {
    throw new InputError(
      `The fault ${faultName} is played by the ${fault.operator} stand-in, which a real operator replaces.`,
    );
  }
  const inputs = (options.inputs ?? []).flatMap(inputsIn);
  if (checkouts.length > 0) await requireNamespaces();
  return {
    fault,
    nodes: topology === 'single' ? NODES.slice(0, 1) : NODES,
    hostBinaries,
    checkouts,
    standIns: STAND_INS.filter(({ deployed }) => !checkouts.some(({ name }) => name === deployed.name)),
    builds: await Promise.all([
      ...[...hostBinaries].map(([name, binary]) => identifyBuild(name, binary)),
      ...checkouts.map(({ name, binary, folder }) => identifyBuild(name, binary, folder)),
    ]),
    inputs,
    programs: options.programs ?? {},
    auditLog: writableAuditLog(options.auditLog),
  };
}

export function realCheckout({ checkouts }: LabSettings, name: string): RealCheckout | undefined {
  return checkouts.find((checkout) => checkout.name === name);
}
