import { GRANULAR_MAPS } from './managed-fields.js';
import type { FieldSet, KubeObject } from './types.js';

/** Whether a set has the field at this path. The items of a list go with the list. */
function has(set: FieldSet | undefined, [key, ...rest]: string[]): boolean {
  if (!set || key === undefined) return set !== undefined;
  const steps = Object.keys(set);
  if (steps.length === 0 || steps.some((each) => /^[kv]:/.test(each))) return true;
  const inner = set[`f:${key}`];
  // Whoever has lost every key of such a map still has the map.
  const isBareMap = GRANULAR_MAPS.includes(key) && Object.keys(inner ?? {}).length === 0;
  return !(isBareMap && rest.length > 0) && has(inner, rest);
}

/** What an object's `managedFields` say of the operator's part in it. Its status is left aside. */
export class FieldOwners {
  /** The names of all managers but the operator's. */
  readonly otherManagers: string[] = [];
  readonly managers: string[] = [];
  private readonly ours: FieldSet[] = [];
  private readonly others: FieldSet[] = [];

  constructor({ metadata }: KubeObject, isOperator: (manager: string) => boolean) {
    for (const { manager = '', subresource, fieldsV1 = {} } of metadata.managedFields ?? []) {
      if (subresource || Object.keys(fieldsV1).length === 0) continue;
      (isOperator(manager) ? this.managers : this.otherManagers).push(manager);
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

  /** Whether the operator made the object. A ConfigMap that another is meant to fill has nothing but a label at first. */
  hasMade(kind: string): boolean {
    return this.isCreator() || (kind === 'ConfigMap' && this.isSoleWriter());
  }

  /** Whoever creates a Secret gets its type. Of other kinds, a creator leaves content, or the first label or annotation. */
  isCreator(): boolean {
    const mayHaveCreated = (set: FieldSet) =>
      Object.keys(set).some((key) => key !== 'f:metadata') ||
      ['f:labels', 'f:annotations'].some((key) => set['f:metadata']?.[key]?.['.']);
    return this.owns(['type']) || (this.ownsContent() && !this.others.some(mayHaveCreated));
  }
}
