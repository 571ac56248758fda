import { KUBE_APISERVER, MANAGED_CONFIG } from '../../api/names.js';
import { configMap, secret } from '../../api/resources.js';
import { decode, encode } from '../../api/values.js';
import { generateSigningKey } from '../../control-plane/certificates.js';
import { apply, mirror } from '../../library-go/apply.js';
import type { SyncContext, Controller } from '../../library-go/operator.js';

export const PUBLIC_KEYS = 'bound-sa-token-signing-certs';

const { namespace: OPERATOR, operandNamespace: OPERAND } = KUBE_APISERVER;
const NEXT = secret(OPERATOR, 'next-bound-service-account-signing-key');
const ACTIVE = secret(OPERAND, 'bound-service-account-signing-key');
const PUBLISHED = configMap(OPERAND, PUBLIC_KEYS);

async function nextPublicKey(context: SyncContext): Promise<string> {
  const next = context.cluster.get(NEXT);
  const existing = decode(next, 'service-account.pub');
  if (existing && decode(next, 'service-account.key')) return existing;
  const pair = await generateSigningKey();
  await apply(context, NEXT, { data: encode(pair) });
  return pair['service-account.pub'];
}

/** Entries are only ever added. A bad one is not repaired. */
async function publish(context: SyncContext, key: string, afterEmptyEntry: boolean): Promise<void> {
  const data = { ...context.cluster.get(PUBLISHED)?.data };
  if (Object.values(data).includes(key)) return;
  for (const value of afterEmptyEntry ? ['', key] : [key]) {
    data[`service-account-${String(Object.keys(data).length + 1).padStart(3, '0')}.pub`] = value;
  }
  await apply(context, PUBLISHED, { data });
}

function everyNodeTrusts({ cluster, status }: SyncContext, key: string): boolean {
  return (status.current.nodeStatuses ?? []).every(({ currentRevision }) => {
    const copy = cluster.get(configMap(OPERAND, `${PUBLIC_KEYS}-${currentRevision}`));
    return Object.values(copy?.data ?? {}).includes(key);
  });
}

/** Makes the next signing key when there is none, publishes it, and signs with it once every node would accept it. */
export function boundTokenSignerController(rotationPublishesEmptyKey: boolean): Controller {
  return {
    name: 'BoundSATokenSignerController',
    async sync(context) {
      const key = await nextPublicKey(context);
      const rotating = context.cluster.get(ACTIVE) !== undefined;
      await publish(context, key, rotating && rotationPublishesEmptyKey);
      await mirror(context, PUBLISHED, configMap(MANAGED_CONFIG, PUBLIC_KEYS));
      const unchanged = decode(context.cluster.get(NEXT), 'service-account.pub') === key;
      if (unchanged && (!rotating || everyNodeTrusts(context, key))) await mirror(context, NEXT, ACTIVE);
    },
  };
}
