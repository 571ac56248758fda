import { dataOf, hasData } from '../kube/data.js';
import { isPem } from '../kube/key-material.js';
import { describeRef, type Ref } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { latestRevision } from '../openshift/revisions.js';
import { configIn, type ClusterState } from '../openshift/state.js';
import type { Found, SweepTarget } from '../sweep/targets/target.js';
import { spoiledKeys, textOf, tracesOf } from './values.js';

/** A bad value on its way to the operand. */
export interface Exposure {
  what: string;
  /** It is in the latest revision, or in what the operand mounts. Otherwise it waits for the next revision. */
  isInUse: boolean;
  /** The operator only passes it on, unread. Whoever owns the input answers for that. */
  isRelayed: boolean;
  /** Other inputs have the same values, so in company it is not known whose they were. */
  isAmbiguous?: boolean;
}

/** Finds where the bad or missing values of a target have got to. */
export class Exposures {
  constructor(
    private readonly state: ClusterState,
    private readonly operator: Operator,
    private readonly targets: SweepTarget[],
  ) {}

  of(target: SweepTarget): Exposure[] {
    const spoiled = (ref: Ref) => {
      const now = this.state.get(ref);
      const keys = now ? spoiledKeys(target.object, now) : [];
      return keys.length > 0 ? `${describeRef(ref)} has no good ${keys.join(', ')}` : undefined;
    };
    const own = target.isRevisioned ? this.along(target.ref, spoiled, target.role === 'input') : [];
    const lost = target.feeds.flatMap((fed) => {
      const isAmbiguous = this.targets.some((other) => other !== target && other.feeds.includes(fed));
      return this.lostIn(fed, target).map((exposure) => ({ ...exposure, isAmbiguous }));
    });
    return [...own, ...lost];
  }

  /** An input that is merely short of a value may mean it. One that has lost them all does not. */
  private lostIn(fed: Found, input: SweepTarget): Exposure[] {
    const traces = tracesOf(input.object).filter((trace) => textOf(fed.object).includes(trace));
    const source = this.state.get(input.ref);
    // Whoever has made the input anew has given it other values.
    const isRenewed = source !== undefined && spoiledKeys(input.object, source).length === 0;
    if (isRenewed) return [];
    const lacking = (ref: Ref) => {
      const now = this.state.get(ref);
      const isLost = now && traces.every((trace) => !textOf(now).includes(trace));
      return isLost ? `${describeRef(ref)} has lost what it had from there` : undefined;
    };
    const wholes = Object.values(dataOf(fed.object)).map((value) => value.trim());
    const isRelayed = traces.every((trace) => isPem(trace) || wholes.includes(trace));
    if (this.targets.some(({ name, isRevisioned }) => name === fed.name && isRevisioned))
      return this.along(fed.ref, lacking, isRelayed);
    const what = this.isUsedDirectly(fed) ? lacking(fed.ref) : undefined;
    return what ? [{ what, isInUse: true, isRelayed }] : [];
  }

  /** Looks at an object's copy in the latest revision, and then at the object. */
  private along(ref: Ref, faultIn: (ref: Ref) => string | undefined, isRelayed: boolean): Exposure[] {
    const revision = latestRevision(configIn(this.state, this.operator));
    const inUse = faultIn({ ...ref, name: `${ref.name}-${revision}` });
    const what = inUse ? `${inUse}, and revision ${revision} is the latest` : faultIn(ref);
    return what ? [{ what, isInUse: inUse !== undefined, isRelayed }] : [];
  }

  /** A workload of the operator's, or what one mounts. */
  private isUsedDirectly({ ref, object }: Found): boolean {
    const workloads = this.targets.filter(
      (each) => each.ref.namespace === ref.namespace && textOf(each.object).includes('"containers"'),
    );
    return workloads.some((each) =>
      hasData(object) ? textOf(each.object).includes(`"${ref.name}"`) : each.object === object,
    );
  }
}
