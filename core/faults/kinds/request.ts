import { describeRef, type Ref } from '../../kube/resources.js';
import { refuseHarm } from '../harm.js';
import type { FaultKind } from '../kind.js';

/** A client's request whose effect can be neither foreseen nor undone, such as that of `oc exec`. The gateway sends it. */
export interface PassedRequest {
  verb: 'request';
  /** The subresource, such as "exec", or else the HTTP method. */
  operation: string;
  /** The resource, such as "projectrequests.project.openshift.io". */
  resource: string;
  ref: Ref | undefined;
  /** False for a request that only reaches into a container, for which `--allow-exec` is consent enough. */
  irreversible: boolean;
}

/** "The exec of Pod shop/web-1" */
export function nameRequest({ operation, resource, ref }: PassedRequest): string {
  return `The ${operation} of ${ref ? describeRef(ref) : resource}`;
}

export const passedRequest: FaultKind<PassedRequest> = {
  describe: (fault) => ({ title: nameRequest(fault) }),
  needsExec: ({ irreversible }) => !irreversible,
  prepare(fault) {
    if (fault.ref) refuseHarm({ verb: 'patch', ref: fault.ref, patch: {} });
    return Promise.resolve({
      lasting: [`${nameRequest(fault)} has no undo, so whatever it changed stays`],
      apply: () => Promise.resolve({}),
    });
  },
};
