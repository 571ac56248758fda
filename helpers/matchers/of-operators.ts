// What can be expected of an operator.
export { toClearDegraded, toTurnDegraded } from './degraded.js';
export { toCreateEncryptionKey, toCutEncryptionRevision, toFinishEncrypting } from './encryption.js';
export { notToLog, toLog } from './log.js';
export {
  toPromoteNextSigningKey,
  toPublishNextSigningKey,
  toRefuseEmptySigningKey,
  toSignWithNextSigningKey,
} from './signing-key.js';
export { toEndLike } from '../operator-faults/to-end-like.js';
export { toGoQuiet } from './to-go-quiet.js';
export { toLeadFromNewPod } from './to-lead-from-new-pod.js';
export { toLogAt } from './to-log-at.js';
export { toRefuseEmptyToken } from './to-refuse-empty-token.js';
export { toRollOutNewRevision } from './to-roll-out-new-revision.js';
export { toSettle } from './to-settle.js';
