import type { Client, RequestOptions } from '../kube/client.js';
import { InputError } from '../base/errors.js';
import { hasStatus, ignoring } from '../kube/errors.js';
import { configMaps, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject, Secret } from '../kube/types.js';
import type { Field } from './fields.js';

export const JOURNAL_NAMESPACE = 'ocp-recovery-journal';
export const OURS = { 'app.kubernetes.io/managed-by': 'ocp-recovery' };
/** Marks an object that a run created, so that undo cannot remove someone else's of the same name. */
export const CREATED_BY = 'ocp-recovery/created-by';

const FORMAT = 1;
const KEY = 'entry.json';

/** How to undo what was done to one object. It is stored before the change, which may therefore never have happened. */
export type Undo = { ref: Ref } & (
  | { remedy: 'recreate'; uid: string; copy: KubeObject }
  | { remedy: 'revert'; uid: string; fields: Field[] }
  | { remedy: 'remove'; run: string }
  /** `shell` is the Secret without its data. */
  | { remedy: 'token'; uid: string; shell: Secret }
);

export type JournalEntry = Undo & { name: string };

/** What may hold a Secret's values is itself a Secret. */
function placeOf({ ref, remedy, name }: JournalEntry): Ref<Secret> {
  const isSensitive = ref.resource.id === secrets.id && (remedy === 'recreate' || remedy === 'revert');
  return { resource: isSensitive ? secrets : configMaps, namespace: JOURNAL_NAMESPACE, name };
}

function parse({ kind, metadata: { name }, data }: Secret): JournalEntry {
  const where = `${kind} ${JOURNAL_NAMESPACE}/${name}`;
  let stored: Undo & { format: number };
  try {
    stored = JSON.parse(
      Buffer.from(data?.[KEY] ?? '', kind === 'Secret' ? 'base64' : 'utf8').toString(),
    ) as typeof stored;
  } catch {
    throw new InputError(`The journal entry ${where} is not JSON. Mend it, or delete it if its change is undone.`);
  }
  if (stored.format !== FORMAT)
    throw new InputError(`The journal entry ${where} has format ${stored.format}, which needs a newer ocp-recovery.`);
  return { ...stored, name };
}

/** The undo journal. It lives in the cluster, one object per entry, so that it outlives us and no key touches a disk. */
export class Journal {
  constructor(
    private readonly client: Client,
    private readonly options: RequestOptions = {},
  ) {}

  /** Oldest first. */
  async read(): Promise<JournalEntry[]> {
    const { signal } = this.options;
    const lists = await Promise.all(
      [configMaps, secrets].map((resource) => this.client.list({ resource, namespace: JOURNAL_NAMESPACE }, { signal })),
    );
    const stored = lists.flatMap(({ items }) => items).filter(({ metadata }) => metadata.name.startsWith('undo-'));
    return stored.map(parse).sort((a, b) => a.name.localeCompare(b.name));
  }

  /** Creates the entry, or replaces the one of the same name. */
  async write(entry: JournalEntry): Promise<void> {
    const { name, ...undo } = entry;
    const { resource } = placeOf(entry);
    const json = JSON.stringify({ format: FORMAT, ...undo });
    const object = {
      metadata: { name, namespace: JOURNAL_NAMESPACE, labels: OURS },
      data: { [KEY]: resource === secrets ? Buffer.from(json).toString('base64') : json },
    };
    try {
      await this.client.create(resource, object, this.options);
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      await this.client.replace(resource, object, this.options);
    }
  }

  async remove(entry: JournalEntry): Promise<void> {
    await this.client.delete(placeOf(entry), this.options).catch(ignoring(404));
  }
}
