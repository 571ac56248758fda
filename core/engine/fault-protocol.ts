import { once } from 'node:events';
import { open } from 'node:fs/promises';
import { request, type IncomingMessage } from 'node:http';
import { basename, dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { Stop } from '../base/verdict.js';
import { Client } from '../kube/client.js';
import { describeRef, type Ref, type Scope } from '../kube/resources.js';
import { LAB_MARKER } from '../openshift/names.js';

// What a scenario and the fault proxy of a lab's real operator tell each other. The lab may be another process.

/** The annotation of the lab's ConfigMap that names the fault proxies' socket. */
const FAULT_PROXY_SOCKET = 'ocp-recovery/fault-proxy';

/** A write that changed something. */
export interface OperatorWrite {
  verb: 'create' | 'update' | 'patch' | 'delete';
  ref: Ref;
  subresource?: string | undefined;
  /** The same for the corresponding write of another repair, where a name may have another number or suffix. */
  identity: string;
  /** The write names the version that it replaces, so it can meet a conflict. */
  isConditional: boolean;
  /** The write has made the object, as a patch may also do. */
  isNew?: boolean;
}

export type WriteFailure = 'error' | 'conflict' | 'lost reply';

/** A fault that strikes the write of this identity that comes after `earlier` others. */
export interface WriteFault {
  kind: 'crash' | WriteFailure;
  identity: string;
  earlier: number;
}

export type FaultProxyCommand =
  /** Starts a new list of writes. */
  | { do: 'begin'; fault?: WriteFault | undefined; marksVersion?: boolean }
  | { do: 'report' | 'hold watches' | 'expire watches' | 'restart' | 'restart stale' | 'reinstall' }
  /** The answer comes once the operator has finished the work that it has now. */
  | { do: 'await queues' }
  /** Asks for the objects that it has written in the last `within` ms, or else for all that it has ever made. */
  | { do: 'list objects'; within?: number }
  | { do: 'recreate' | 'look up'; ref: Ref };

/** An operator that has `put off` work will retry it at a time that no metric shows. `unknown` means that it has no such metrics. */
export type QueueState = 'done' | 'put off' | 'unknown';

/** What an operator has asked of the API server about one object. */
export interface ObjectUse {
  isWatched: boolean;
  /** The operator gets the object by name, as a controller without a cache does in each sync. */
  isFetched: boolean;
  /** Milliseconds since it last got or listed the object, if it ever has. */
  readAgo?: number | undefined;
  isMadeByIt: boolean;
}

/** The answer to any command. */
export interface FaultProxyReport {
  /** Since `begin`. */
  writes: OperatorWrite[];
  /** How many of them came before the fault, once that has struck. */
  struckAt?: number | undefined;
  wasReinstalled: boolean;
  /** Milliseconds since it last wrote, or was still starting or catching up. */
  idleFor: number;
  /** Where it has written, or an object has been made anew. */
  scopes: Scope[];
  /** The ids of the resources that it watches, as "group/version/plural". */
  watched: string[];
  /** The operator has asked for a list of any age, with `resourceVersion=0`. */
  acceptsStale: boolean;
  /** The answer to `await queues`. */
  queues?: QueueState;
  /** The answer to `look up`. */
  use?: ObjectUse;
  /** The answer to `list objects`. */
  objects?: Ref[];
}

/** The fault never got to the operator: the repair took another course this time, or an input was never read. */
export class FaultNotReached extends Stop {
  constructor(reason: string) {
    super('inconclusive', reason);
  }
}

export function describeWrite({ verb, ref, subresource }: OperatorWrite): string {
  return `${verb} ${subresource ? `the ${subresource} of ` : ''}${describeRef(ref)}`;
}

export function watchesKindOf({ watched }: Pick<FaultProxyReport, 'watched'>, { resource }: Ref): boolean {
  return watched.includes(`${resource.apiVersion}/${resource.plural}`);
}

export async function callFaultProxy(
  socket: string,
  operator: string,
  command: FaultProxyCommand,
  signal?: AbortSignal,
): Promise<FaultProxyReport> {
  // The folder's own path may be too long for a socket.
  const folder = await open(dirname(socket));
  try {
    const socketPath = `/proc/self/fd/${folder.fd}/${basename(socket)}`;
    const sent = request({ socketPath, method: 'POST', agent: false, signal }).end(
      JSON.stringify({ operator, command }),
    );
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    const body = await text(reply);
    if (reply.statusCode !== 200) throw new Stop('inconclusive', `The lab could not ${command.do}: ${body}`);
    return JSON.parse(body) as FaultProxyReport;
  } finally {
    await folder.close();
  }
}

/** Undefined unless this is a lab that runs the operator with `--real`. */
export async function faultProxySocketOf(client: Client, operator: string): Promise<string | undefined> {
  const marker = await client.get(LAB_MARKER);
  return marker?.data?.faultProxies?.split(',').includes(operator)
    ? marker.metadata.annotations?.[FAULT_PROXY_SOCKET]
    : undefined;
}
