import type { Credentials } from '../kube/transport.js';
import type { ApiRequest, ApiReply } from './request.js';

// What the gateway and its listener's thread tell each other. Each scenario has a port of its own to the thread.

export interface Opening {
  token: string;
  server: string;
  proxy: string | undefined;
  credentials: Credentials;
  /** After this long without the main thread's attention, a write is refused. */
  blockedTimeout: number | undefined;
}

/** `forward` sends the request on as it is. */
export type GatewayDecision = ApiReply | 'forward';

export type ToListener = { credentials: Credentials } | { id: number; decision: GatewayDecision };

export type FromListener =
  | { port: number; certificate: string }
  /** JSON that the client is about to get. */
  | { seen: string; url: string }
  /** Whichever thread first sets `claim` answers the request. */
  | { id: number; request: ApiRequest; claim: Int32Array };

export function claimFirst(claim: Int32Array): boolean {
  return Atomics.compareExchange(claim, 0, 0, 1) === 0;
}
