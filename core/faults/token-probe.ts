import type { Client } from '../kube/client.js';
import { JOURNAL_NAMESPACE } from './journal.js';
import type { Permission } from './permissions.js';

export const TO_PROBE_TOKENS: Permission = {
  verb: 'create',
  group: '',
  resource: 'serviceaccounts',
  subresource: 'token',
  namespace: JOURNAL_NAMESPACE,
};

/** The shortest life that the server allows, and an audience that nothing accepts. */
const REQUEST = { spec: { audiences: ['ocp-recovery-probe'], expirationSeconds: 600 } };

/** The ID of the key that signs tokens now. The token is for an account of ours that has no rights, and is dropped at once. */
export async function signingKeyId(client: Client, signal: AbortSignal | undefined): Promise<string | undefined> {
  const path = `/api/v1/namespaces/${JOURNAL_NAMESPACE}/serviceaccounts/default/token`;
  const { status } = await client.json<{ status: { token: string } }>('POST', path, REQUEST, { signal });
  const [header = ''] = status.token.split('.');
  return (JSON.parse(Buffer.from(header, 'base64url').toString()) as { kid?: string }).kid;
}
