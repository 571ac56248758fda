import type { KubeObject } from '../../kube/types.js';

type FieldSet = { [key: string]: FieldSet | undefined };

interface ManagedFields {
  manager?: string;
  subresource?: string;
  fieldsV1?: FieldSet;
}

/** Whether a set has the field at this path. The items of a list go with the list. */
function has(set: FieldSet | undefined, [key, ...rest]: string[]): boolean {
  if (!set || key === undefined) return set !== undefined;
  const keys = Object.keys(set);
  const isWhole = keys.length === 0 || keys.some((each) => /^[kv]:/.test(each));
  return isWhole || has(set[`f:${key}`], rest);
}

/** What an object's `managedFields` say of the operator's part in it. Its status is left aside. */
export class FieldOwners {
  private readonly ours: FieldSet[] = [];
  private readonly others: FieldSet[] = [];

  constructor({ metadata }: KubeObject, isOperator: (manager: string) => boolean) {
    for (const { manager = '', subresource, fieldsV1 = {} } of (metadata.managedFields ?? []) as ManagedFields[]) {
      if (subresource || Object.keys(fieldsV1).length === 0) continue;
      (isOperator(manager) ? this.ours : this.others).push(fieldsV1);
    }
  }

  owns(path: string[]): boolean {
    return this.ours.some((set) => has(set, path));
  }

  isSoleWriter(): boolean {
    return this.ours.length > 0 && this.others.length === 0;
  }

  ownsAnything(): boolean {
    return this.ours.length > 0;
  }

  /** Anything but labels and annotations. */
  ownsContent(): boolean {
    return this.ours.some((set) => Object.keys(set).some((key) => key !== 'f:metadata'));
  }

  /** Whoever creates a Secret gets its type. Of other kinds, a creator leaves content, or the first label or annotation. */
  isCreator(): boolean {
    const mayHaveCreated = (set: FieldSet) =>
      Object.keys(set).some((key) => key !== 'f:metadata') ||
      ['f:labels', 'f:annotations'].some((key) => set['f:metadata']?.[key]?.['.']);
    return this.owns(['type']) || (this.ownsContent() && !this.others.some(mayHaveCreated));
  }
}
