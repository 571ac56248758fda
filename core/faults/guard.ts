import { quote } from '../base/text.js';
import type { Client } from '../kube/client.js';
import { groupOf, type Resource } from '../kube/resources.js';
import { schemaOf, type Schema } from '../kube/schema.js';
import { transitionRuleFor } from '../kube/transition-rules.js';
import type { KubeObject } from '../kube/types.js';
import type { Action } from './action.js';
import { Dependents } from './dependents.js';
import { changedContent, patched } from './fields.js';
import { breaksTrust, forbidden, refuseHarm } from './harm.js';
import { withHold } from './hold.js';
import { NodeGuard } from './nodes/guard.js';
import { OwnAccess } from './own-access.js';
import { NoUndo, remedyFor, type Remedy } from './remedy.js';
import { whatElseGoes } from './side-effects.js';

/** Decides whether a write may be sent, and how it is undone. A rehearsal and a live run ask the same questions. */
export class Guard {
  readonly dependents: Dependents;
  readonly nodes: NodeGuard;
  private readonly access: OwnAccess;
  private readonly schemas = new Map<string, Promise<Schema | undefined>>();

  constructor(
    private readonly client: Client,
    private readonly isLab: boolean,
  ) {
    this.dependents = new Dependents(client);
    this.nodes = new NodeGuard(client, isLab);
    this.access = new OwnAccess(client);
  }

  /** Throws if it is refused. `foreseen` is what the server would make of a patch, where it has been asked. */
  async admit(action: Action, current: KubeObject | undefined, foreseen?: KubeObject): Promise<Remedy> {
    const { ref } = action;
    refuseHarm(action);
    const after = foreseen ?? outcomeOf(action, current);
    const changes = current && after ? changedContent(current, after) : [];
    if (!this.isLab && breaksTrust(action, changes))
      throw forbidden(
        action,
        'the trust between the API server and its clients rests on it, so only a lab may lose it',
      );
    const cut = await this.access.cutBy(ref, current, after);
    if (cut) throw forbidden(action, cut);

    const remedy = remedyFor(action, current, after);
    // A group's schemas are megabytes, so a nudge must not ask for them.
    const changesContent = changes.some(({ path }) => path[0] !== 'metadata');
    if (remedy !== 'revert' || !current || !after || !changesContent) return remedy;
    const loss = await whatElseGoes(this.client, this.dependents, ref, current, after);
    if (loss) throw new NoUndo(action, loss);
    const schema = await this.customSchemaOf(ref.resource);
    const guarded = schema && transitionRuleFor(schema, current, after);
    if (!guarded) return remedy;
    const field = guarded.path.join('.') || 'it';
    throw new NoUndo(action, `the server may refuse to set ${field} back, by the rule ${quote(guarded.rule)}`);
  }

  /** Only a custom resource has transition rules, and its group has a dot. */
  private customSchemaOf(resource: Resource): Promise<Schema | undefined> | undefined {
    if (!groupOf(resource.apiVersion).includes('.') || resource.apiVersion.startsWith('rbac.')) return undefined;
    const schema = this.schemas.get(resource.id) ?? schemaOf(this.client, resource);
    this.schemas.set(resource.id, schema);
    return schema;
  }
}

function outcomeOf(action: Action, current: KubeObject | undefined): KubeObject | undefined {
  if (action.verb === 'delete') return undefined;
  if (action.verb === 'create') return action.object;
  return current && patched(current, action.hold ? withHold(action.patch) : action.patch);
}
