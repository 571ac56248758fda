import { MANAGED_CONFIG } from '../../api/names.js';
import { configMap, secret } from '../../api/resources.js';
import { decode, encode } from '../../api/values.js';
import { generateSigningKey } from '../../control-plane/certificates.js';
import { apply, mirror, sameData } from '../../library-go/apply.js';
import type { Controller, SyncContext } from '../../library-go/controller.js';
import { KUBE_APISERVER } from './component.js';

export const PUBLIC_KEYS = 'bound-sa-token-signing-certs';

const { namespace: OPERATOR, operandNamespace: OPERAND } = KUBE_APISERVER;
export const NEXT_KEY = secret(OPERATOR, 'next-bound-service-account-signing-key');
export const ACTIVE_KEY = secret(OPERAND, 'bound-service-account-signing-key');
const PUBLISHED = configMap(OPERAND, PUBLIC_KEYS);

/** The steps in which a faulty operator may depart from a healthy one. */
export interface SignerSteps {
  /** The entries that publish a public key. */
  entriesFor(key: string, isRotation: boolean): string[];
  mayPromote(context: SyncContext, key: string): boolean;
}

async function ensureNextKey(context: SyncContext): Promise<void> {
  const next = context.cluster.get(NEXT_KEY);
  if (decode(next, 'service-account.pub') && decode(next, 'service-account.key')) return;
  await apply(context, NEXT_KEY, { data: encode(await generateSigningKey()) });
}

function guardedEntries(key: string): string[] {
  if (key) return [key];
  throw new Error(`no current service-account.pub found, one must be set in ${OPERATOR}/${NEXT_KEY.name} secret`);
}

/** Entries are only ever added. A bad one is not repaired. */
async function publish(context: SyncContext, entries: string[]): Promise<void> {
  const data = { ...context.cluster.get(PUBLISHED)?.data };
  for (const value of entries.filter((entry) => !Object.values(data).includes(entry))) {
    data[`service-account-${String(Object.keys(data).length + 1).padStart(3, '0')}.pub`] = value;
  }
  await apply(context, PUBLISHED, { data });
  await mirror(context, PUBLISHED, configMap(MANAGED_CONFIG, PUBLIC_KEYS));
}

function everyNodeTrusts({ cluster, status }: SyncContext, key: string): boolean {
  return (status.current.nodeStatuses ?? []).every(({ currentRevision }) => {
    const copy = cluster.get(configMap(OPERAND, `${PUBLIC_KEYS}-${currentRevision}`));
    return Object.values(copy?.data ?? {}).includes(key);
  });
}

/** Makes the next signing key when there is none, publishes it, and signs with it once every node would accept it. */
export function boundTokenSignerController(faulty: Partial<SignerSteps> = {}): Controller {
  const steps: SignerSteps = { entriesFor: guardedEntries, mayPromote: everyNodeTrusts, ...faulty };
  const publishAndPromote = async (context: SyncContext) => {
    const { cluster } = context;
    const next = cluster.get(NEXT_KEY);
    if (!next) return;
    const key = decode(next, 'service-account.pub') ?? '';
    const active = cluster.get(ACTIVE_KEY);
    await publish(context, steps.entriesFor(key, active !== undefined && !sameData(active, next)));
    if (!active || steps.mayPromote(context, key)) await apply(context, ACTIVE_KEY, { data: next.data });
  };
  return {
    name: 'BoundSATokenSignerController',
    conditionless: true,
    // The real controller goes on after a step has failed, which is how an empty key can reach the next.
    sync: (context) => ensureNextKey(context).finally(() => publishAndPromote(context)),
  };
}
